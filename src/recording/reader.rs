//! Reads a recording, up to the cut if it was cut short.

use std::{collections::HashMap, io::Read, path::Path};

use mcap::{
    records::Record,
    sans_io::{LinearReadEvent, LinearReader, LinearReaderOptions},
};

use super::format::{Frame, METADATA, TOPICS, VERSION};
use crate::{
    document::{Document, InputError, files},
    plant::Snapshot,
    referee::Fault,
    units::Seconds,
};

const MAX_RECORD_BYTES: usize = 16 << 20;
const MAX_PIECES: usize = 128;

#[derive(Default)]
pub struct Recording {
    /// The scene, calibration, order, seed and port.
    facts: std::collections::BTreeMap<String, String>,
    pub messages: Vec<(Seconds, String)>,
    pub faults: Vec<Fault>,
    /// The twin at the end.
    pub last: Option<Snapshot>,
    pub length: Seconds,
    pub is_complete: bool,
}

impl Recording {
    /// Streams the file. `on_frame` sees each snapshot with its step's label.
    pub fn read(path: &Path, mut on_frame: impl FnMut(&Snapshot, &str)) -> Result<Self, InputError> {
        let refuse = |problem: String, remedy| InputError::new(problem, remedy).at(path.display().to_string());
        let options =
            LinearReaderOptions::default().with_record_length_limit(MAX_RECORD_BYTES).with_validate_chunk_crcs(true);
        let (mut file, mut reader) = (files::open(path)?, LinearReader::new_with_options(options));
        let (mut recording, mut topics) = (Self::default(), HashMap::new());
        while let Some(Ok(event)) = reader.next_event() {
            let (opcode, data) = match event {
                LinearReadEvent::Record { opcode, data } => (opcode, data),
                LinearReadEvent::ReadRequest(length) => {
                    let read = file.read(reader.insert(length.min(1 << 16))).unwrap_or(0);
                    reader.notify_read(read);
                    continue;
                }
            };
            match mcap::parse_record(opcode, data) {
                Ok(Record::Metadata(found)) if found.name == METADATA => {
                    recording.facts = found.metadata;
                    let version = recording.fact("version");
                    if version != VERSION {
                        return Err(refuse(
                            format!(
                                "this recording has format version {version}; this boardtwin reads up to {VERSION}"
                            ),
                            "upgrade boardtwin",
                        ));
                    }
                }
                Ok(Record::Channel(channel)) => {
                    _ = topics.insert(channel.id, TOPICS.iter().position(|topic| *topic == channel.topic))
                }
                Ok(Record::Message { header, data }) => {
                    recording.length = Seconds(header.log_time as f64 * 1e-9);
                    if recording
                        .take_in(topics.get(&header.channel_id).copied().flatten(), &data, &mut on_frame)
                        .is_none()
                    {
                        break;
                    }
                }
                Ok(Record::DataEnd(_)) => {
                    recording.is_complete = true;
                    break;
                }
                Ok(_) => {}
                Err(_) => break,
            }
        }
        if recording.facts.is_empty() {
            return Err(refuse(
                "this is not a boardtwin recording".to_owned(),
                "make one with `boardtwin play --record`",
            ));
        }
        Ok(recording)
    }

    pub fn fact(&self, key: &str) -> &str {
        self.facts.get(key).map_or("", String::as_str)
    }

    /// The scene or the calibration inside.
    pub fn document(&self, key: &str) -> Result<Document, InputError> {
        Document::new(&format!("the recording's {key}"), self.fact(key).to_owned())
    }

    /// None if the message is damaged.
    fn take_in(&mut self, topic: Option<usize>, data: &[u8], on_frame: &mut impl FnMut(&Snapshot, &str)) -> Option<()> {
        match topic.map(|index| TOPICS[index]) {
            Some("/twin") => {
                let frame: Frame = serde_json::from_slice(data).ok()?;
                let (machine, time) = (frame.machine()?, self.length);
                let snapshot = self.last.get_or_insert(Snapshot { time, pieces: Vec::new(), machine });
                (snapshot.time, snapshot.machine) = (time, machine);
                for body in frame.pieces.iter().filter(|body| body.index < MAX_PIECES) {
                    snapshot.pieces.resize(snapshot.pieces.len().max(body.index + 1), body.piece()?);
                    snapshot.pieces[body.index] = body.piece()?;
                }
                on_frame(snapshot, &frame.step);
            }
            Some("/message") => self.messages.push((
                self.length,
                serde_json::from_slice::<serde_json::Value>(data).ok()?["text"].as_str()?.to_owned(),
            )),
            Some("/fault") => self.faults.push(serde_json::from_slice(data).ok()?),
            _ => {}
        }
        Some(())
    }
}
