//! Arguments in, exit code out.

// On Windows a double-click must open no console. The commands attach to their caller's.
#![cfg_attr(all(windows, feature = "gui"), windows_subsystem = "windows")]

/// It keeps freed pages and asks for huge ones, which halves the time to load a large matrix.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    #[cfg(windows)]
    // SAFETY: the call takes no pointers, and fails harmlessly when the caller has no console.
    unsafe {
        use windows_sys::Win32::System::Console::{ATTACH_PARENT_PROCESS, AttachConsole};
        AttachConsole(ATTACH_PARENT_PROCESS);
    }
    tearline::run_program(std::env::args_os())
}
