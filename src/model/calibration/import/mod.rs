//! Reads the tables of positions that owners already have, in two steps: `find` and `assign`. What is unclear is
//! refused all at once, with options that were tried on the file and read it.

mod assign;
mod convert;
mod find;
mod jointed;
mod labels;
mod options;
mod positions;
mod problem;
mod sending;
#[cfg(test)]
mod tests;
mod units;
mod wanted;

use std::path::Path;

use assign::Assignment;
use convert::Converter;
use find::FoundTables;
pub use options::{ArraySlots, ImportOptions, PulseEnds, TableUnit, Written, comma_list};
use problem::{Page, Problem};
use sending::Sending;
pub use wanted::LEFT_OUT;
use wanted::Wanted;

use self::jointed::JointedFile;
use super::Calibration;
use crate::{
    base::{
        Channels, Term,
        document::InputError,
        message,
        units::{Deg, Mm, Seconds, rounded},
    },
    games::Slot,
    model::{
        Pulse,
        bus::{STEP, ServoRange},
        kinematics::ServoAngles,
        scene::{Scene, ServoChannel},
    },
};

const REMARKS_SHOWN: usize = 12;
/// A file is read again at most this many times, since the answer to one question can raise another.
const MOST_ROUNDS: usize = 5;

/// A table of a file as it was read, for its owner to correct.
#[derive(Clone, Debug)]
pub struct TableView {
    pub name: String,
    /// What each of a row's values is taken for.
    pub columns: Vec<Option<&'static str>>,
    pub rows: Vec<RowView>,
}

#[derive(Clone, Debug)]
pub struct RowView {
    pub line: usize,
    pub key: Option<String>,
    pub values: Vec<String>,
    pub slot: Option<Slot>,
}

/// All that came of reading a file.
pub struct ImportAttempt {
    pub outcome: Result<Imported, InputError>,
    /// For a file that was refused: options with our guess at each answer, and what they read.
    pub proposal: Option<(ImportOptions, Imported)>,
    /// The file's tables, as the proposal reads them if there is one.
    pub tables: Vec<TableView>,
    /// The slots and the columns that they can be assigned to.
    pub slots: Vec<Slot>,
    pub columns: Vec<&'static str>,
}

/// A calibration from the drawing with a table's positions as taught, and an account of the table.
pub struct Imported {
    pub calibration: Calibration,
    /// The unit, and where each slot was found.
    sources: Vec<String>,
    /// What was left out or assumed, each with its line.
    remarks: Vec<String>,
    /// For a table in whole degrees: how far that alone can put the tool off.
    pub rounding: Option<Mm>,
}

impl Imported {
    /// Which lines gave which slots.
    pub fn sources(&self) -> &[String] {
        &self.sources
    }

    pub fn describe(&self, scene: &Scene) -> String {
        let count = self.calibration.taught_count();
        if !self.calibration.encoders().is_empty() && count == 0 {
            return format!(
                "Read the stops of {} servos.\n{}",
                self.calibration.encoders().len(),
                self.sources.join("\n")
            );
        }
        let mut lines = vec![format!("Read {count} position{}.", if count == 1 { "" } else { "s" })];
        lines.extend(self.sources.iter().cloned());
        lines.extend(self.remarks.iter().take(REMARKS_SHOWN).cloned());
        if self.remarks.len() > REMARKS_SHOWN {
            lines.push(format!("And {} more such remarks.", self.remarks.len() - REMARKS_SHOWN));
        }
        let missing: Vec<Slot> =
            scene.table.taught_places().into_iter().filter(|slot| !self.calibration.is_taught(slot)).collect();
        match missing.len() {
            0 => {}
            1..=20 => {
                let names: Vec<&str> = missing.iter().map(Slot::name).collect();
                lines.push(format!("It has none for {}, which the fit works out.", names.join(", ")));
            }
            count => lines.push(format!("It has none for the other {count} slots, which the fit works out.")),
        }
        lines.join("\n")
    }
}

impl Calibration {
    pub fn import_file(scene: &Scene, path: &Path, options: &ImportOptions) -> Result<ImportAttempt, InputError> {
        let Some(arm) = scene.urdf_arm() else {
            return attempt(scene, &path.display().to_string(), &find::read_pages(path)?, options);
        };
        if *options != ImportOptions::default() {
            let problem = "a table for an arm from a URDF is read by its headings, and takes no options";
            return Err(InputError::new(problem, "leave them out"));
        }
        let outcome = jointed::read(path, scene, arm).map(|file| Self::from_jointed_file(file, scene));
        Ok(ImportAttempt { outcome, proposal: None, tables: Vec::new(), slots: Vec::new(), columns: Vec::new() })
    }

    fn from_jointed_file(file: JointedFile, scene: &Scene) -> Imported {
        let mut calibration = Self::from_drawing(scene);
        let mut sources = Vec::new();
        match file {
            JointedFile::Encoders(ranges) => {
                let in_words = |(servo, range): (&ServoChannel, &ServoRange)| {
                    format!(
                        "{} has the ID {}, and turns {:.0} between its stops.",
                        servo.name,
                        range.id,
                        STEP * range.length().into()
                    )
                };
                sources.extend(scene.servo_channels.iter().zip(&ranges).map(in_words));
                calibration.jointed_mut().into_iter().for_each(|arm| arm.encoders.clone_from(&ranges));
            }
            JointedFile::Table(poses, unit) => {
                sources.push(unit.to_owned());
                poses.iter().for_each(|(slot, &pose)| calibration.capture(slot, pose, scene));
            }
        }
        Imported { calibration, sources, remarks: Vec::new(), rounding: None }
    }

    /// From the pulses that a sketch sent at each slot, and when.
    pub fn import_poses(scene: &Scene, poses: Vec<(Slot, Channels<Pulse>, Seconds)>) -> Imported {
        let mut calibration = Self::from_drawing(scene);
        let servos = scene.servo_channels.clone();
        let mut sources = Vec::new();
        if let Some(arm) = calibration.linkage_mut() {
            for (slot, pulses, at) in poses {
                let angles =
                    servos.iter().zip(pulses).map(|(servo, pulse)| Deg(rounded(servo.scale.angle(pulse).0, 2)));
                let widths: Vec<String> = pulses.iter().map(|pulse| pulse.0.to_string()).collect();
                sources.push(format!("Slot {slot}, at {at:.1}: {} µs.", widths.join(", ")));
                arm.proposed.remove(&slot);
                arm.taught.insert(slot, ServoAngles(angles.collect()));
            }
        }
        Imported { calibration, sources, remarks: Vec::new(), rounding: None }
    }
}

/// A file, and the tables that were found in it for the columns that were last wanted.
struct ImportedFile<'a> {
    file: &'a str,
    pages: &'a [Page],
    found: Option<(Vec<&'static str>, FoundTables)>,
}

impl ImportedFile<'_> {
    fn findings(&mut self, wanted: &Wanted) -> Result<&FoundTables, InputError> {
        let findings = match self.found.take() {
            Some((columns, findings)) if columns == wanted.columns => findings,
            _ => find::find(self.file, self.pages, wanted)
                .map_err(|flaw| problem::refusal(self.file, self.pages, &[flaw]))?,
        };
        Ok(&self.found.insert((wanted.columns.clone(), findings)).1)
    }
}

/// One reading of a file with one set of options.
struct ImportRound {
    outcome: Result<Imported, Vec<Problem>>,
    proposal: ImportOptions,
    tables: Vec<TableView>,
}

/// Answers each question with our guess and reads again, until the file is read or no guess helps.
fn attempt(scene: &Scene, file: &str, pages: &[Page], options: &ImportOptions) -> Result<ImportAttempt, InputError> {
    let mut source = ImportedFile { file, pages, found: None };
    let mut round = read_once(scene, &mut source, options)?;
    let mut tried = options.clone();
    let mut asked: Vec<Problem> = round.outcome.as_ref().err().cloned().unwrap_or_default();
    let is_refused = round.outcome.is_err();
    for _ in 0..MOST_ROUNDS {
        if round.outcome.is_ok() || round.proposal == tried {
            break;
        }
        let Ok(next) = read_once(scene, &mut source, &round.proposal) else { break };
        tried = round.proposal.clone();
        // With every table left out there is nothing new to say.
        if next.tables.iter().flat_map(|table| &table.rows).any(|row| row.slot.is_some()) || next.proposal != tried {
            let new = next.outcome.as_ref().err().into_iter().flatten().filter(|problem| !asked.contains(problem));
            asked.extend(new.cloned().collect::<Vec<_>>());
        }
        round = next;
    }
    let Wanted { slots, columns, .. } = Wanted::of(scene, &tried);
    let (outcome, proposal) = match round.outcome {
        Ok(imported) if !is_refused => (Ok(imported), None),
        last => (Err(problem::refusal(file, pages, &asked)), last.ok().map(|imported| (tried, imported))),
    };
    Ok(ImportAttempt { outcome, proposal, tables: round.tables, slots, columns })
}

fn read_once(scene: &Scene, source: &mut ImportedFile, options: &ImportOptions) -> Result<ImportRound, InputError> {
    let wanted = Wanted::of(scene, options);
    let file = source.file;
    let pages = source.pages;
    require_suitable(scene, options, &wanted)?;
    let findings = source.findings(&wanted)?;
    let converter =
        Converter::new(scene, options.unit(), Sending::of(&findings.servo_calls, scene, (&wanted, options)));
    let Assignment { positions, mut sources, mut remarks, mut questions, mut proposal, views } =
        assign::assign(findings, pages, &converter, (&wanted, options)).map_err(|error| error.at(file))?;
    let unit = converter.unit_of(&positions);
    if !positions.is_empty() {
        questions.extend(converter.questions(&positions, &mut proposal));
    }
    let outcome = if !questions.is_empty() || positions.is_empty() {
        Err(questions)
    } else {
        converter.calibration(&positions).map_err(|problem| vec![problem]).map(|calibration| {
            let is_read = |&column: &usize| positions.values().any(|position| position.values[column].is_some());
            let (read, absent): (Vec<usize>, Vec<usize>) = (0..wanted.columns.len()).partition(is_read);
            let names = |columns: Vec<usize>| {
                columns.iter().map(|&column| wanted.columns[column]).collect::<Vec<_>>().join(", ")
            };
            sources.insert(0, format!("They are {}, in {}.", names(read), converter.sending.describe(unit)));
            if !absent.is_empty() {
                sources.push(format!("It has no {}, so the scene's drawing gives that.", names(absent)));
            }
            remarks.splice(0..0, converter.sending.remark(unit));
            Imported { rounding: converter.rounding(&positions, &calibration), calibration, sources, remarks }
        })
    };
    Ok(ImportRound { outcome, proposal, tables: views })
}

/// Refuses options that are not for this scene's robot.
fn require_suitable(scene: &Scene, options: &ImportOptions, wanted: &Wanted) -> Result<(), InputError> {
    if !scene.has_servo_joints() && options.unit.is_some_and(|unit| unit != TableUnit::Millimetres) {
        return Err(InputError::new("a gantry's table is in millimetres", Term::NoUnit));
    }
    for (flag, count) in [(Term::Pulses, options.pulses.len()), (Term::Written, options.written.len())] {
        if count > 0 && !wanted.are_joints() {
            return Err(InputError::new(message![flag, " is for a table of servo values"], "leave it out"));
        }
        if count > 1 && count != wanted.columns.len() {
            let remedy = format!("give one for all joints, or one each for {}", wanted.columns.join(", "));
            return Err(InputError::new(message![flag, format!(" has {count} values")], remedy));
        }
    }
    Ok(())
}
