//! Reads a recording, up to the cut or the damage if it has one.

use std::{
    collections::HashMap,
    fs::File,
    io::{Read, Seek, SeekFrom},
    path::Path,
};

use mcap::{
    McapError,
    records::{Record, op},
    sans_io::{LinearReadEvent, LinearReader, LinearReaderOptions},
};

use super::format::{METADATA, RecordedFrame, RecordedServos, Topic, VERSIONS};
use crate::{
    base::{
        document::{Document, InputError, files},
        units::Seconds,
    },
    run::Fault,
    sim::plant::Snapshot,
};

const MAX_RECORD_BYTES: usize = 16 << 20;
const MAX_PIECES: usize = 128;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum RecordingEnd {
    #[default]
    Whole,
    /// The file ends early, as after a crash. What it holds is sound.
    CutShort,
    /// Bytes are not what was written.
    Damaged(String),
}

/// Which of a recording's two long streams is read, and what is done with each message.
enum Wanted<'a> {
    Frames(&'a mut dyn FnMut(&Snapshot, &str)),
    Servos(&'a mut dyn FnMut(Seconds, RecordedServos)),
}

#[derive(Default)]
pub struct Recording {
    /// The scene, calibration, order, seed and port.
    facts: std::collections::BTreeMap<String, String>,
    pub messages: Vec<(Seconds, String)>,
    pub faults: Vec<Fault>,
    /// The twin at the end.
    pub last: Option<Snapshot>,
    pub length: Seconds,
    pub ending: RecordingEnd,
}

impl Recording {
    /// Streams the file. `on_frame` sees each snapshot with its step's label.
    pub fn read(path: &Path, mut on_frame: impl FnMut(&Snapshot, &str)) -> Result<Self, InputError> {
        Self::stream(path, Wanted::Frames(&mut on_frame))
    }

    /// Streams the file. `on_servos` sees each change in what the servos were told and measured, with its time.
    pub fn read_servos(path: &Path, mut on_servos: impl FnMut(Seconds, RecordedServos)) -> Result<Self, InputError> {
        Self::stream(path, Wanted::Servos(&mut on_servos))
    }

    fn stream(path: &Path, mut wanted: Wanted) -> Result<Self, InputError> {
        let mut file = files::open(path)?;
        let mut recording = Self::default();
        recording.ending = match recording.take_records(&mut file, &mut wanted) {
            Ok(ending) => ending,
            // A damaged length also runs into the end of the file, but leaves its closing mark.
            Err(McapError::UnexpectedEof) if !has_closing_mark(&mut file) => RecordingEnd::CutShort,
            Err(McapError::Io(error)) => return Err(files::unreadable(path, &error)),
            Err(why) => RecordingEnd::Damaged(why.to_string()),
        };
        let refuse = |problem: &str, remedy| Err(InputError::new(problem, remedy).at(path.display().to_string()));
        if recording.facts.is_empty()
            && matches!(recording.ending, RecordingEnd::Damaged(_))
            && has_closing_mark(&mut file)
        {
            return refuse("the recording is damaged at its start", "use another copy of it");
        }
        match recording.fact("version") {
            version if VERSIONS.contains(&version) => Ok(recording),
            _ if recording.facts.is_empty() => {
                refuse("this is not a boardtwin recording", "make one with `boardtwin play --record`")
            }
            _ if matches!(recording.ending, RecordingEnd::Damaged(_)) => Err(recording.damage(path)),
            version => refuse(
                &format!("this recording has format version {version}; this boardtwin reads up to {}", VERSIONS.len()),
                "upgrade boardtwin",
            ),
        }
    }

    pub fn require_undamaged(&self, path: &Path) -> Result<(), InputError> {
        if matches!(self.ending, RecordingEnd::Damaged(_)) { Err(self.damage(path)) } else { Ok(()) }
    }

    fn damage(&self, path: &Path) -> InputError {
        let why = if let RecordingEnd::Damaged(why) = &self.ending { why.as_str() } else { "" };
        let problem = format!("the recording is damaged, and is read only up to {}: {why}", self.length);
        InputError::new(problem, "use another copy of it; faults after the damage are missing here")
            .at(path.display().to_string())
    }

    fn take_records(&mut self, file: &mut File, wanted: &mut Wanted) -> Result<RecordingEnd, McapError> {
        let options = LinearReaderOptions::default()
            .with_record_length_limit(MAX_RECORD_BYTES)
            .with_prevalidate_chunk_crcs(true)
            .with_validate_data_section_crc(true)
            .with_validate_summary_section_crc(true);
        let mut reader = LinearReader::new_with_options(options);
        let mut topics = HashMap::new();
        while let Some(event) = reader.next_event() {
            let (opcode, data) = match event? {
                LinearReadEvent::Record { opcode, data } => (opcode, data),
                LinearReadEvent::ReadRequest(length) => {
                    let read = file.read(reader.insert(length.min(1 << 16)))?;
                    reader.notify_read(read);
                    continue;
                }
            };
            match opcode {
                op::METADATA | op::CHANNEL if !has_whole_texts(opcode, data) => {
                    return Ok(RecordingEnd::Damaged("a text is longer than its record".to_owned()));
                }
                op::METADATA | op::CHANNEL | op::MESSAGE => {}
                _ => continue,
            }
            match mcap::parse_record(opcode, data)? {
                Record::Metadata(found) if found.name == METADATA => self.facts = found.metadata,
                Record::Channel(channel) => {
                    topics.insert(channel.id, Topic::READ.into_iter().find(|topic| topic.name() == channel.topic));
                }
                // The messages of another version cannot be read, but their checksums can.
                Record::Message { header, data } if VERSIONS.contains(&self.fact("version")) => {
                    self.length = Seconds(header.log_time as f64 * 1e-9);
                    if self.take_in(topics.get(&header.channel_id).copied().flatten(), &data, wanted).is_none() {
                        return Ok(RecordingEnd::Damaged("a message makes no sense".to_owned()));
                    }
                }
                _ => {}
            }
        }
        Ok(RecordingEnd::Whole)
    }

    pub fn fact(&self, key: &str) -> &str {
        self.facts.get(key).map_or("", String::as_str)
    }

    /// The scene or the calibration inside.
    pub fn document(&self, key: &str) -> Result<Document, InputError> {
        Document::new(&format!("the recording's {key}"), self.fact(key).to_owned())
    }

    /// None if the message is damaged.
    fn take_in(&mut self, topic: Option<Topic>, data: &[u8], wanted: &mut Wanted) -> Option<()> {
        match (topic, wanted) {
            (Some(Topic::Controller), Wanted::Servos(on_servos)) => {
                on_servos(self.length, serde_json::from_slice(data).ok()?)
            }
            (Some(Topic::Twin), Wanted::Frames(on_frame)) => {
                let frame: RecordedFrame = serde_json::from_slice(data).ok()?;
                let machine = frame.machine.machine()?;
                let time = self.length;
                let snapshot = self.last.get_or_insert(Snapshot { time, pieces: Vec::new(), machine });
                snapshot.time = time;
                snapshot.machine = machine;
                for body in frame.pieces.iter().filter(|body| body.index < MAX_PIECES) {
                    snapshot.pieces.resize(snapshot.pieces.len().max(body.index + 1), body.piece()?);
                    snapshot.pieces[body.index] = body.piece()?;
                }
                on_frame(snapshot, &frame.step);
            }
            (Some(Topic::Message), _) => self.messages.push((
                self.length,
                serde_json::from_slice::<serde_json::Value>(data).ok()?["text"].as_str()?.to_owned(),
            )),
            (Some(Topic::Fault), _) => self.faults.push(serde_json::from_slice(data).ok()?),
            _ => {}
        }
        Some(())
    }
}

/// Whether each text of a metadata or a channel record ends inside it. The `mcap` crate sets memory aside for
/// whatever length a text states.
fn has_whole_texts(opcode: u8, record: &[u8]) -> bool {
    fn split_off(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
        let (length, rest) = bytes.split_first_chunk()?;
        rest.split_at_checked(u32::from_le_bytes(*length) as usize)
    }
    // A channel has two ids, a topic and an encoding before its map of texts. Metadata has only a name.
    let (ids, texts) = if opcode == op::CHANNEL { (4, 2) } else { (0, 1) };
    let after_texts = record.get(ids..).and_then(|rest| (0..texts).try_fold(rest, |rest, _| Some(split_off(rest)?.1)));
    let Some((mut map, _)) = after_texts.and_then(split_off) else { return false };
    while let Some((_, rest)) = split_off(map).and_then(|(_, value)| split_off(value)) {
        map = rest;
    }
    map.is_empty()
}

fn has_closing_mark(file: &mut File) -> bool {
    let mut mark = [0; 8];
    let is_long_enough = file.seek(SeekFrom::End(-8)).is_ok_and(|place| place > 0);
    is_long_enough && file.read_exact(&mut mark).is_ok() && mark == mcap::MAGIC
}
