//! Compiles `assets/chip`, the program that runs a chip on simavr.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    io,
    path::{Path, PathBuf},
    process::Command,
    sync::OnceLock,
};

use include_dir::{Dir, include_dir};

use crate::base::DeviceError;

static SOURCE: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/chip");
pub(super) const INSTALL: &str = if cfg!(target_os = "macos") {
    "install a C compiler with `xcode-select --install`, and simavr with `brew install osx-cross/avr/simavr`"
} else {
    "install simavr's library and a C compiler: on Debian or Ubuntu, `sudo apt install libsimavr-dev gcc`"
};
const WITHOUT_UNIX: &str = "install Ubuntu with `wsl --install`, run `sudo apt install libsimavr-dev gcc` in it, and use boardtwin's Linux download there";
const PREFIXES: [&str; 3] = ["/usr", "/usr/local", "/opt/homebrew"];

pub fn require_simavr() -> Result<(), DeviceError> {
    path().map(drop)
}

pub(super) fn path() -> Result<PathBuf, DeviceError> {
    static PROGRAM: OnceLock<Result<PathBuf, DeviceError>> = OnceLock::new();
    PROGRAM.get_or_init(build).clone()
}

/// Compiles the program into the user's cache, unless it is there for this very source and simavr.
fn build() -> Result<PathBuf, DeviceError> {
    if !cfg!(unix) {
        return Err(DeviceError::new("the emulated chip does not run on Windows itself", WITHOUT_UNIX));
    }
    let header = |prefix: &str| Path::new(prefix).join("include/simavr/sim_avr.h");
    let prefix = PREFIXES.into_iter().find(|prefix| header(prefix).exists());
    let prefix =
        prefix.ok_or_else(|| DeviceError::new("the emulated chip needs simavr, which is not installed", INSTALL))?;
    let mut hasher = DefaultHasher::new();
    SOURCE.files().for_each(|file| file.contents().hash(&mut hasher));
    std::fs::read(header(prefix)).ok().hash(&mut hasher);
    let folder = dirs::cache_dir().unwrap_or_default().join("boardtwin");
    let program = folder.join(format!("chip-{:016x}", hasher.finish()));
    if program.exists() {
        return Ok(program);
    }
    let compiler = which::which("cc")
        .map_err(|_| DeviceError::new("the emulated chip needs a C compiler, which is not installed", INSTALL))?;
    let compile = || {
        std::fs::create_dir_all(&folder)?;
        let scratch = tempfile::tempdir_in(&folder)?;
        SOURCE.extract(&scratch)?;
        let mut command = Command::new(compiler);
        command.args([
            "-O2",
            "main.c",
            "-o",
            "chip",
            &format!("-I{prefix}/include/simavr"),
            &format!("-L{prefix}/lib"),
        ]);
        let output = command.arg("-lsimavr").current_dir(&scratch).output()?;
        if output.status.success() {
            std::fs::rename(scratch.path().join("chip"), &program)?;
        }
        Ok(output)
    };
    let output = compile().map_err(|error: io::Error| {
        DeviceError::new(
            format!("cannot write in {}: {error}", folder.display()),
            "set XDG_CACHE_HOME to a writable folder",
        )
    })?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(DeviceError::new(format!("the link to simavr does not compile:\n{}", said.trim_end()), INSTALL));
    }
    Ok(program)
}
