//! `boardtwin doctor`.

use serde_json::json;

use super::{Outcome, output::print, view};
use crate::tasks::doctor::examine;

/// Nobody needs all that it looks for, so what is missing is no failure.
pub fn run(as_json: bool) -> Outcome {
    let checks = examine(view::graphics_in_words());
    if as_json {
        print(json!({ "checks": checks }));
    } else {
        checks.iter().for_each(|check| {
            print(format_args!("{:<8}{}", if check.ok { "ok" } else { "missing" }, check.describe()))
        });
    }
    Outcome::Fine
}
