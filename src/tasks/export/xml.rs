//! A tree of XML elements, and the way that robot formats write numbers.

use std::{fmt::Display, io};

use quick_xml::{
    Writer,
    events::{BytesStart, Event},
};

use crate::base::units::rounded;

pub(super) struct Element {
    tag: BytesStart<'static>,
    children: Vec<Element>,
}

pub(super) fn element(name: &'static str) -> Element {
    Element { tag: BytesStart::new(name), children: Vec::new() }
}

impl Element {
    pub fn set(mut self, key: &str, value: impl Display) -> Self {
        self.tag.push_attribute((key, value.to_string().as_str()));
        self
    }

    pub fn numbers(self, key: &str, values: impl IntoIterator<Item = f64>) -> Self {
        self.set(key, values.into_iter().map(|value| rounded(value, 12).to_string()).collect::<Vec<_>>().join(" "))
    }

    /// Writes millimetres as metres.
    pub fn lengths(self, key: &str, values: impl IntoIterator<Item = f64>) -> Self {
        self.numbers(key, values.into_iter().map(|length| length / 1000.0))
    }

    pub fn with(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }

    pub fn into_document(self, comment: &str) -> String {
        let mut writer =
            Writer::new_with_indent(format!("<?xml version=\"1.0\"?>\n<!--{comment}-->\n").into_bytes(), ' ', 2);
        // Writing to memory cannot fail.
        self.write(&mut writer).ok();
        String::from_utf8_lossy(&writer.into_inner()).into_owned() + "\n"
    }

    fn write(&self, writer: &mut Writer<Vec<u8>>) -> io::Result<()> {
        if self.children.is_empty() {
            return writer.write_event(Event::Empty(self.tag.borrow()));
        }
        writer.write_event(Event::Start(self.tag.borrow()))?;
        self.children.iter().try_for_each(|child| child.write(writer))?;
        writer.write_event(Event::End(self.tag.to_end()))
    }
}
