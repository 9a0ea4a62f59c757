//! The words of a servo bus: Feetech's STS protocol, and Dynamixel's protocol 2.

mod packet;
mod registers;

pub use packet::{BROADCAST, Instruction, Packet, PacketReader};
pub use registers::{Field, RegisterMap, Registers, ServoAlarm};
