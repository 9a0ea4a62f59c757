//! Lines and their checksums.

use crc::{CRC_16_IBM_3740, Crc};

const CRC: Crc<u16> = Crc::<u16>::new(&CRC_16_IBM_3740);
/// Longer than any line of the protocol.
const MAX_LINE: usize = 200;

/// `BODY*CRC` and a line feed.
pub(super) fn seal(body: &str) -> String {
    format!("{body}*{:04X}\n", CRC.checksum(body.as_bytes()))
}

/// The body of a line whose checksum is right.
pub(super) fn unseal(line: &[u8]) -> Option<&str> {
    let (body, written) = str::from_utf8(line).ok()?.rsplit_once('*')?;
    written.eq_ignore_ascii_case(&format!("{:04X}", CRC.checksum(body.as_bytes()))).then_some(body)
}

/// Splits bytes into lines in fixed memory. An overlong line is dropped whole.
#[derive(Debug, Default)]
pub struct Lines {
    line: Vec<u8>,
    is_overlong: bool,
}

impl Lines {
    pub fn feed(&mut self, bytes: &[u8], mut on_line: impl FnMut(&[u8])) {
        for &byte in bytes {
            if matches!(byte, b'\n' | b'\r') {
                if !std::mem::take(&mut self.is_overlong) && !self.line.is_empty() {
                    on_line(&self.line);
                }
                self.line.clear();
            } else if self.line.len() < MAX_LINE {
                self.line.push(byte);
            } else {
                self.is_overlong = true;
            }
        }
    }

    #[cfg(test)]
    pub(super) fn bytes_held(&self) -> usize {
        self.line.capacity()
    }
}
