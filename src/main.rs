//! boardtwin: a digital twin for home-built game robots. `docs/architecture.md` maps the modules.

// Without the window, a few things that only it uses go unused.
#![cfg_attr(not(feature = "window"), allow(dead_code, unused_imports))]

mod arena;
mod calibration;
mod check;
mod cli;
mod command;
mod device;
mod document;
mod export;
mod firmware;
mod games;
mod kinematics;
mod motion;
mod plant;
mod players;
mod protocol;
mod rate;
mod recording;
mod referee;
mod report;
mod scene;
mod teach;
#[cfg(test)]
mod testing;
mod units;
#[cfg(feature = "window")]
mod window;

fn main() -> std::process::ExitCode {
    cli::run()
}
