//! The elements and the numbers of an XML file, with errors that name the line.

use glam::{DQuat, DVec3, EulerRot};
use quick_xml::events::Event;
use roxmltree::Node;

use super::placement::Placement;
use crate::base::document::InputError;

const MOST_NESTED: usize = 64;
/// No number of a real robot is larger, in any of URDF's units.
const LARGEST_NUMBER: f64 = 1e6;
pub(super) const MM_PER_METRE: f64 = 1000.0;

#[derive(Clone, Copy)]
pub(super) struct XmlFile<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

impl<'a> XmlFile<'a> {
    pub fn parse(self) -> Result<roxmltree::Document<'a>, InputError> {
        self.require_shallow()?;
        let options = roxmltree::ParsingOptions { allow_dtd: !self.text.contains("<!ENTITY"), ..Default::default() };
        roxmltree::Document::parse_with_options(self.text, options).map_err(|error| {
            let is_cut_short =
                matches!(error, roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream);
            let line = if is_cut_short { self.text.lines().count() } else { error.pos().row as usize };
            InputError::new(format!("this is not sound XML: {error}"), "check the tags and the quotes here")
                .at_line(self.name, self.text, line)
        })
    }

    /// The parser calls itself for every level, so a file that is nested without end would overflow its stack.
    fn require_shallow(self) -> Result<(), InputError> {
        let mut reader = quick_xml::Reader::from_str(self.text);
        let mut depth: usize = 0;
        while depth <= MOST_NESTED {
            match reader.read_event() {
                Ok(Event::Start(_)) => depth += 1,
                Ok(Event::End(_)) => depth = depth.saturating_sub(1),
                Ok(Event::Eof) | Err(_) => return Ok(()),
                Ok(_) => {}
            }
        }
        let problem = format!("its elements are nested deeper than the limit of {MOST_NESTED}");
        Err(self.error_at(reader.buffer_position() as usize, problem, "check that this is the right file"))
    }

    pub fn error(self, node: Node, problem: impl Into<String>, remedy: &str) -> InputError {
        self.error_at(node.range().start, problem.into(), remedy)
    }

    fn error_at(self, offset: usize, problem: String, remedy: &str) -> InputError {
        let line = 1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        InputError::new(printable(&problem), remedy).at_line(self.name, self.text, line)
    }

    pub fn attribute<'n>(self, node: Node<'n, '_>, key: &str) -> Result<&'n str, InputError> {
        let problem = || format!("this `{}` has no `{key}`", node.tag_name().name());
        node.attribute(key).ok_or_else(|| self.error(node, problem(), "add it"))
    }

    pub fn required_child<'n, 'i>(self, node: Node<'n, 'i>, tag: &str) -> Result<Node<'n, 'i>, InputError> {
        let problem = || format!("this `{}` has no `{tag}`", node.tag_name().name());
        child(node, tag).ok_or_else(|| self.error(node, problem(), "add it"))
    }

    /// The numbers of an attribute, unless the element leaves it out.
    pub fn numbers<const COUNT: usize>(self, node: Node, key: &str) -> Result<Option<[f64; COUNT]>, InputError> {
        let Some(text) = node.attribute(key) else { return Ok(None) };
        let read = |word: &str| word.parse().ok().filter(|number: &f64| !number.is_nan());
        let numbers: Option<Vec<f64>> = text.split_whitespace().map(read).collect();
        // Some exporters write a huge limit for a joint that has none.
        let is_limit = node.has_tag_name("limit");
        let numbers = numbers.filter(|all| is_limit || all.iter().all(|number| number.abs() <= LARGEST_NUMBER));
        numbers.and_then(|all| all.try_into().ok()).map(Some).ok_or_else(|| {
            let remedy = format!("write {COUNT} plain number(s) of up to a million, with a point for decimals");
            self.error(node, format!("`{key}` is `{text}`"), &remedy)
        })
    }

    pub fn number(self, node: Node, key: &str) -> Result<Option<f64>, InputError> {
        Ok(self.numbers(node, key)?.map(|[number]| number))
    }

    /// The `origin` inside an element.
    pub fn origin(self, node: Node) -> Result<Placement, InputError> {
        let Some(origin) = child(node, "origin") else { return Ok(Placement::default()) };
        let [roll, pitch, yaw] = self.numbers(origin, "rpy")?.unwrap_or_default();
        Ok(Placement {
            origin: DVec3::from(self.numbers(origin, "xyz")?.unwrap_or_default()) * MM_PER_METRE,
            rotation: DQuat::from_euler(EulerRot::ZYX, yaw, pitch, roll),
        })
    }
}

pub(super) fn child<'n, 'i>(node: Node<'n, 'i>, tag: &str) -> Option<Node<'n, 'i>> {
    children(node, tag).next()
}

pub(super) fn children<'n, 'i>(node: Node<'n, 'i>, tag: &str) -> impl Iterator<Item = Node<'n, 'i>> {
    node.children().filter(move |inner| inner.has_tag_name(tag))
}

/// A file's text without the control characters that a terminal would obey.
pub(super) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
