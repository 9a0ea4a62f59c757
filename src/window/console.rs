//! The console that Windows opens beside a program that is started by a double click.

use windows_sys::Win32::System::Console::{
    FreeConsole, GetConsoleProcessList, STD_ERROR_HANDLE, STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle,
};

/// Closes it, unless a shell shares it. A click in it would hold up the window, STOP included, at its next message,
/// and closing it would end the program with no questions asked.
pub fn close_if_alone() {
    let mut processes = [0; 2];
    // SAFETY: the list has the length that is stated, and the other calls take no pointer that is followed.
    unsafe {
        if GetConsoleProcessList(processes.as_mut_ptr(), 2) != 1 {
            return;
        }
        // Windows could give the old handles to a file or a port, which would then get the messages.
        for stream in [STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE] {
            SetStdHandle(stream, std::ptr::null_mut());
        }
        FreeConsole();
    }
}
