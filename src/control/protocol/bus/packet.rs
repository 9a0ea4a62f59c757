//! Packets, and their framing in each family. One small codec serves our host and the virtual servos alike.

use crc::{CRC_16_UMTS, Crc};

use crate::model::bus::BusFamily;

pub const BROADCAST: u8 = 0xFE;

const DYNAMIXEL_CRC: Crc<u16> = Crc::<u16>::new(&CRC_16_UMTS);
const DYNAMIXEL_HEADER: [u8; 4] = [0xFF, 0xFF, 0xFD, 0x00];
const FEETECH_HEADER: [u8; 2] = [0xFF, 0xFF];
/// What stands in the place of the instruction in a Dynamixel's answer.
const STATUS: u8 = 0x55;
/// No packet of an arm's is longer, so a greater length is noise.
const LONGEST_PACKET: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Instruction {
    Ping = 1,
    Read = 2,
    Write = 3,
    /// A write that waits for `Action`.
    RegisterWrite = 4,
    Action = 5,
    Reboot = 8,
    SyncRead = 0x82,
    SyncWrite = 0x83,
    /// Only a Dynamixel has these two.
    BulkRead = 0x92,
    BulkWrite = 0x93,
}

impl Instruction {
    pub fn with_code(code: u8) -> Option<Self> {
        use Instruction::*;
        let all = [Ping, Read, Write, RegisterWrite, Action, Reboot, SyncRead, SyncWrite, BulkRead, BulkWrite];
        all.into_iter().find(|&known| known as u8 == code)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packet {
    pub id: u8,
    /// The instruction, or in an answer the servo's errors.
    pub code: u8,
    pub data: Vec<u8>,
    /// A Feetech's answer does not say that it is one, so this is false for all of those that are read.
    pub is_answer: bool,
}

impl Packet {
    /// `numbers` are addresses and lengths, which take one byte for a Feetech and two for a Dynamixel.
    pub fn request(family: BusFamily, id: u8, instruction: Instruction, numbers: &[u8], rest: &[u8]) -> Self {
        let widened = numbers.iter().flat_map(|&number| [number, 0].into_iter().take(number_size(family)));
        Self { id, code: instruction as u8, data: widened.chain(rest.iter().copied()).collect(), is_answer: false }
    }

    /// Takes an address or a length off the front of a request's data.
    pub fn take_number(family: BusFamily, data: &mut &[u8]) -> Option<usize> {
        let bytes = data.split_off(..number_size(family))?;
        Some(bytes.iter().rfold(0, |high, &low| high << 8 | usize::from(low)))
    }

    pub fn encode(&self, family: BusFamily) -> Vec<u8> {
        match family {
            BusFamily::Feetech => {
                let body = [&[self.id, (self.data.len() + 2) as u8, self.code], &self.data[..]].concat();
                [&FEETECH_HEADER, &body[..], &[feetech_checksum(&body)]].concat()
            }
            BusFamily::Dynamixel => {
                let mut body = Vec::from_iter(self.is_answer.then_some(STATUS));
                for &byte in [self.code].iter().chain(&self.data) {
                    body.push(byte);
                    // A header's first three bytes are followed by one more, so that they are not taken for a header.
                    if body.ends_with(&DYNAMIXEL_HEADER[..3]) {
                        body.push(0xFD);
                    }
                }
                let length = (body.len() as u16 + 2).to_le_bytes();
                let packet = [&DYNAMIXEL_HEADER, &[self.id][..], &length, &body].concat();
                [&packet[..], &DYNAMIXEL_CRC.checksum(&packet).to_le_bytes()].concat()
            }
        }
    }
}

fn number_size(family: BusFamily) -> usize {
    match family {
        BusFamily::Feetech => 1,
        BusFamily::Dynamixel => 2,
    }
}

fn feetech_checksum(body: &[u8]) -> u8 {
    !body.iter().fold(0_u8, |sum, &byte| sum.wrapping_add(byte))
}

/// What the bytes at the front of a stream are.
enum Front {
    Packet(Packet, usize),
    Incomplete,
    Noise,
}

/// Finds the sound packets in a stream of bytes.
#[derive(Clone, Debug)]
pub struct PacketReader {
    family: BusFamily,
    bytes: Vec<u8>,
}

impl PacketReader {
    pub fn new(family: BusFamily) -> Self {
        Self { family, bytes: Vec::new() }
    }

    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Packet> {
        self.bytes.extend(bytes);
        let mut packets = Vec::new();
        let mut start = 0;
        loop {
            let front = match self.family {
                BusFamily::Feetech => feetech_front(&self.bytes[start..]),
                BusFamily::Dynamixel => dynamixel_front(&self.bytes[start..]),
            };
            match front {
                Front::Packet(packet, length) => {
                    packets.push(packet);
                    start += length;
                }
                Front::Noise => start += 1,
                Front::Incomplete => break,
            }
        }
        self.bytes.drain(..start);
        packets
    }

    /// Drops a packet that was begun. With a length that is wrong, it would swallow those after it.
    pub fn give_up_waiting(&mut self) {
        self.bytes.clear();
    }
}

fn may_start_with(header: &[u8], bytes: &[u8]) -> bool {
    header.iter().zip(bytes).all(|(expected, byte)| expected == byte)
}

fn feetech_front(bytes: &[u8]) -> Front {
    if !may_start_with(&FEETECH_HEADER, bytes) || bytes.get(2) == Some(&0xFF) {
        return Front::Noise;
    }
    let Some(packet) = bytes.get(3).and_then(|&length| bytes.get(..4 + usize::from(length))) else {
        return Front::Incomplete;
    };
    match &packet[2..] {
        [id, _, code, data @ .., checksum] if *checksum == feetech_checksum(&packet[2..packet.len() - 1]) => {
            Front::Packet(Packet { id: *id, code: *code, data: data.to_vec(), is_answer: false }, packet.len())
        }
        _ => Front::Noise,
    }
}

fn dynamixel_front(bytes: &[u8]) -> Front {
    if !may_start_with(&DYNAMIXEL_HEADER, bytes) {
        return Front::Noise;
    }
    let Some(&[id, low, high]) = bytes.get(4..7) else { return Front::Incomplete };
    let length = 7 + usize::from(u16::from_le_bytes([low, high]));
    if !(10..=LONGEST_PACKET).contains(&length) {
        return Front::Noise;
    }
    let Some((covered, checksum)) = bytes.get(..length).map(|packet| packet.split_at(length - 2)) else {
        return Front::Incomplete;
    };
    if checksum != DYNAMIXEL_CRC.checksum(covered).to_le_bytes() {
        return Front::Noise;
    }
    let stuffed = &covered[7..];
    let is_stuffing = |index: usize| stuffed[..=index].ends_with(&[0xFF, 0xFF, 0xFD, 0xFD]);
    let body: Vec<u8> = (0..stuffed.len()).filter(|&index| !is_stuffing(index)).map(|index| stuffed[index]).collect();
    let packet = match &body[..] {
        [STATUS, code, data @ ..] => Packet { id, code: *code, data: data.to_vec(), is_answer: true },
        [code, data @ ..] => Packet { id, code: *code, data: data.to_vec(), is_answer: false },
        [] => return Front::Noise,
    };
    Front::Packet(packet, length)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn packets_are_those_of_the_makers_manuals() {
        let read = Packet::request(BusFamily::Feetech, 1, Instruction::Read, &[0x38, 2], &[]);
        assert_eq!(read.encode(BusFamily::Feetech), [0xFF, 0xFF, 1, 4, 2, 0x38, 2, 0xBE]);
        let read = Packet::request(BusFamily::Dynamixel, 1, Instruction::Read, &[132, 4], &[]);
        assert_eq!(read.encode(BusFamily::Dynamixel), [0xFF, 0xFF, 0xFD, 0, 1, 7, 0, 2, 0x84, 0, 4, 0, 0x1D, 0x15]);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(300))]

        #[test]
        fn a_packet_is_found_whole_after_any_noise(
            noise in prop::collection::vec(prop::sample::select(vec![0xFF, 0xFD, 0, 1, 3, 9]), 0..30),
            data in prop::collection::vec(prop::sample::select(vec![0xFF, 0xFD, 0]), 0..20),
        ) {
            for family in BusFamily::ALL {
                let packet = Packet { id: 3, code: 3, data: data.clone(), is_answer: false };
                let mut reader = PacketReader::new(family);
                reader.feed(&noise);
                reader.give_up_waiting();
                let found: Vec<Packet> = packet.encode(family).iter().flat_map(|&byte| reader.feed(&[byte])).collect();
                prop_assert_eq!(found, [packet]);
            }
        }
    }
}
