//! The emergency stop, and the signals that press it.

use std::{
    sync::{
        Arc, LazyLock, Once, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

/// The exit status of a run that was stopped.
pub const STOPPED_STATUS: u8 = 130;
/// After a signal, the program has this long to stop its robot and report. A player may be deep in thought.
const GRACE: Duration = Duration::from_secs(15);

static SIGNALLED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
/// Stops every robot and waits for that. Only Windows calls it, since only Windows ends a program while it handles a signal.
pub(super) static BEFORE_CONSOLE_CLOSES: OnceLock<fn()> = OnceLock::new();

/// Any thread can press it, and it stays down until the device resumes. A signal holds every button down for good.
#[derive(Clone, Debug, Default)]
pub struct StopButton(Arc<AtomicBool>);

impl StopButton {
    pub fn press(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_pressed(&self) -> bool {
        self.0.load(Ordering::Relaxed) || is_signalled()
    }

    pub fn release(&self) {
        self.0.store(false, Ordering::Relaxed);
    }
}

pub fn is_signalled() -> bool {
    SIGNALLED.load(Ordering::Relaxed)
}

/// Has Ctrl-C and SIGTERM stop the run in good order.
pub fn stop_on_signals() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        #[cfg(unix)]
        for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM] {
            signal_hook::flag::register(signal, SIGNALLED.clone()).ok();
        }
        // SAFETY: the handler is a plain function that lives as long as the program.
        #[cfg(windows)]
        unsafe {
            windows_sys::Win32::System::Console::SetConsoleCtrlHandler(Some(on_console_event), 1);
        }
        std::thread::spawn(exit_after_grace);
    });
}

/// Windows calls this on a thread of its own. After the console is closed, it ends the program as
/// soon as this returns, or after five seconds, so the robots are stopped here.
#[cfg(windows)]
extern "system" fn on_console_event(event: u32) -> i32 {
    use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT};
    SIGNALLED.store(true, Ordering::Relaxed);
    if ![CTRL_C_EVENT, CTRL_BREAK_EVENT].contains(&event) {
        BEFORE_CONSOLE_CLOSES.get().inspect(|stop_robots| stop_robots());
    }
    1
}

/// A real robot must not be left running by a closed terminal, Ctrl-\ or Ctrl-Z either. A simulation may be, under `nohup`.
pub fn stop_on_every_signal() {
    stop_on_signals();
    #[cfg(unix)]
    for signal in [signal_hook::consts::SIGHUP, signal_hook::consts::SIGQUIT, signal_hook::consts::SIGTSTP] {
        signal_hook::flag::register(signal, SIGNALLED.clone()).ok();
    }
}

fn exit_after_grace() {
    while !is_signalled() {
        std::thread::sleep(Duration::from_millis(200));
    }
    std::thread::sleep(GRACE);
    std::process::exit(STOPPED_STATUS.into());
}
