use crate::{document::InputError, referee::*};
pub struct Screenshot {
    pub path: std::path::PathBuf,
    pub at: crate::units::Seconds,
}
pub struct Launch {
    pub options: Options,
    pub player: Option<String>,
    pub seed: u64,
    pub screenshot: Option<Screenshot>,
}
pub fn require_graphics() -> Result<(), InputError> {
    Ok(())
}
pub fn open(_: Launch, _: Setup) -> Result<(), RunError> {
    Ok(())
}
