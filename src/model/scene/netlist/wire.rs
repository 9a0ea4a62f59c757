//! Where a part's terminal is joined.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{
    base::units::Volts,
    model::scene::board::{Pin, SparePin},
};

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Pin(Pin),
    Rail(Volts),
    /// A channel of the part with this name, written `mux.5`.
    Channel(String, u8),
    /// A shield's name for a pin, or a part's name for all of its channels.
    Name(String),
}

/// `""` is no wire. A leading `!` puts an inverter in it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wire {
    pub node: Option<Node>,
    pub is_inverted: bool,
}

impl Wire {
    pub fn to(node: Node) -> Self {
        Self { node: Some(node), is_inverted: false }
    }

    pub fn ground() -> Self {
        Self::to(Node::Rail(Volts(0.0)))
    }

    pub fn named(name: &str) -> Self {
        Self::to(Node::Name(name.to_owned()))
    }

    pub fn is_absent(&self) -> bool {
        self.node.is_none()
    }

    pub fn inverted(self) -> Self {
        Self { is_inverted: !self.is_inverted && !self.is_absent(), ..self }
    }

    fn parse(text: &str) -> Result<Self, String> {
        let name = text.trim().trim_start_matches('!');
        let volts = name.strip_suffix(['V', 'v']).and_then(|number| number.parse::<f64>().ok());
        let node = if name.is_empty() {
            return Ok(Self::default());
        } else if name.eq_ignore_ascii_case("GND") {
            Node::Rail(Volts(0.0))
        } else if let Some(volts) = volts {
            if !(0.0..=5.0).contains(&volts) {
                return Err(format!("`{name}` is not from 0V to 5V"));
            }
            Node::Rail(Volts(volts))
        } else if let Ok(pin) = Pin::try_from(name.to_owned()) {
            Node::Pin(pin)
        } else if let Some((part, channel)) = name.split_once('.') {
            let channel = channel.parse().map_err(|_| format!("`{name}` is no channel such as \"mux.5\""))?;
            Node::Channel(part.to_owned(), channel)
        } else {
            Node::Name(name.to_owned())
        };
        Ok(Self { node: Some(node), is_inverted: text.trim().starts_with('!') })
    }

    /// Whether a wire could name a part that is called this.
    pub(super) fn is_name(name: &str) -> bool {
        Self::parse(name).is_ok_and(|wire| wire == Self::named(name))
    }
}

impl From<Pin> for Wire {
    fn from(pin: Pin) -> Self {
        Self { node: Some(Node::Pin(Pin { is_inverted: false, ..pin })), is_inverted: pin.is_inverted }
    }
}

impl From<SparePin> for Wire {
    fn from(pin: SparePin) -> Self {
        pin.0.map(Self::from).unwrap_or_default()
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pin(pin) => pin.fmt(f),
            Self::Rail(Volts(0.0)) => f.write_str("GND"),
            Self::Rail(Volts(volts)) => write!(f, "{volts}V"),
            Self::Channel(part, channel) => write!(f, "{part}.{channel}"),
            Self::Name(name) => f.write_str(name),
        }
    }
}

impl fmt::Display for Wire {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.node.iter().try_for_each(|node| write!(f, "{}{node}", if self.is_inverted { "!" } else { "" }))
    }
}

impl Serialize for Wire {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Wire {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(WireVisitor)
    }
}

struct WireVisitor;

impl de::Visitor<'_> for WireVisitor {
    type Value = Wire;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a pin such as 9 or \"A0\"")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Wire, E> {
        Wire::parse(text).map_err(E::custom)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Wire, E> {
        self.visit_str(&number.to_string())
    }

    /// RON takes a bare word for a value with no contents.
    fn visit_unit<E: de::Error>(self) -> Result<Wire, E> {
        Err(E::custom("a pin's name needs double quotes, as in \"A0\","))
    }
}
