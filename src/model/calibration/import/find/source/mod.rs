//! The variables of a program, with their values worked out. Nothing here knows what a position is.

mod cpp;
mod expression;
mod preprocessor;
mod python;
mod routines;
mod servo_calls;
mod yaml;

use std::{collections::BTreeMap, ops::RangeInclusive};

use cpp::{looks_like_cpp, read_cpp};
use python::{looks_like_python, read_python};
use tree_sitter::{Language, Node, Parser, Tree};

pub use routines::Routine;
pub use servo_calls::{PulseRange, ServoCalls, Write};

/// How deep brackets, blocks and macros may nest.
const MAX_DEPTH: usize = 64;
/// How many values a source may give. One that names its own arrays over and over could give endless ones.
const MAX_VALUES: usize = 200_000;
const MAX_ARRAYS: usize = 2000;
/// The parser's time and memory go by the words and signs of a text, so those are limited.
const MAX_TOKENS: usize = 150_000;
/// No name of a slot or a joint is longer, and a text is copied wherever it is named.
const LONGEST_TEXT: usize = 100;

#[derive(Clone, Debug)]
pub enum Value {
    /// Kept apart from other numbers, since C divides them otherwise.
    Whole(i64),
    Real(f64),
    Text(String),
    List(Vec<Item>),
    /// A struct or a dictionary.
    Record(Vec<(String, Item)>),
    /// A value that cannot be worked out, as it is written.
    Unknown(String),
}

#[derive(Clone, Debug)]
pub struct Item {
    pub line: usize,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub(super) struct Variable {
    pub name: String,
    pub line: usize,
    pub item: Item,
    /// The line on which the program itself gives a part of it another value.
    pub changed_on: Option<usize>,
}

#[derive(Default)]
pub(super) struct SourceCode {
    pub variables: Vec<Variable>,
    /// The comments, by the line that they start on.
    pub comments: BTreeMap<usize, String>,
    pub switched_off: Vec<RangeInclusive<usize>>,
    /// The lines of calls that are given a row of numbers.
    pub calls_with_numbers: Vec<usize>,
    pub routines: Vec<Routine>,
    pub servo_calls: ServoCalls,
}

/// None if the text is no program. A file's extension counts for more than its looks.
pub(super) fn read(extension: &str, text: &str) -> Option<Result<SourceCode, SourceFlaw>> {
    match extension {
        "ino" | "c" | "cpp" | "h" | "hpp" => Some(read_cpp(text)),
        "java" | "cs" | "pde" => Some(read_cpp(&cpp::from_java(text))),
        "py" | "json" => Some(read_python(text)),
        "yaml" | "yml" => Some(yaml::read_yaml(text)),
        _ if looks_like_cpp(text) => Some(read_cpp(text)),
        _ => looks_like_python(text).then(|| read_python(text)),
    }
}

impl SourceCode {
    fn require_few_arrays(&self) -> Result<(), SourceFlaw> {
        let Some(last) = self.variables.get(MAX_ARRAYS) else { return Ok(()) };
        let problem = format!("the program has over {MAX_ARRAYS} arrays");
        Err(SourceFlaw { line: last.line, problem, remedy: "copy the table into a file of its own" })
    }

    fn note_change(&mut self, is_changed: impl Fn(&str) -> bool, line: usize) {
        for variable in self.variables.iter_mut().filter(|variable| is_changed(&variable.name)) {
            variable.changed_on.get_or_insert(line);
        }
    }
}

/// Why a source cannot be read.
pub(super) struct SourceFlaw {
    pub line: usize,
    pub problem: String,
    pub remedy: &'static str,
}

impl Value {
    fn text(text: &str) -> Self {
        Self::Text(text.chars().take(LONGEST_TEXT).collect())
    }

    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Whole(number) => Some(number as f64),
            Self::Real(number) => Some(number),
            _ => None,
        }
    }

    /// The value as a name or a key.
    pub fn word(&self) -> Option<String> {
        match self {
            Self::Text(text) => Some(text.clone()),
            _ => self.number().map(|number| number.to_string()),
        }
    }

    /// What a list or a record holds.
    pub fn parts(&self) -> Vec<&Item> {
        match self {
            Self::List(items) => items.iter().collect(),
            Self::Record(fields) => fields.iter().map(|(_, item)| item).collect(),
            _ => Vec::new(),
        }
    }

    pub fn is_compound(&self) -> bool {
        matches!(self, Self::List(_) | Self::Record(_))
    }

    fn size(&self) -> usize {
        1 + self.parts().into_iter().map(|item| item.value.size()).sum::<usize>()
    }

    fn depth(&self) -> usize {
        1 + self.parts().into_iter().map(|item| item.value.depth()).max().unwrap_or(0)
    }
}

impl Item {
    fn last_line(&self) -> usize {
        self.value.parts().into_iter().map(Self::last_line).fold(self.line, usize::max)
    }
}

fn require_few_tokens(text: &str) -> Result<(), SourceFlaw> {
    let mut count = 0;
    for (line, text) in (1..).zip(text.lines()) {
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        count += words.count() + text.bytes().filter(u8::is_ascii_punctuation).count();
        if count > MAX_TOKENS {
            let problem = format!("the file has over {MAX_TOKENS} words, numbers and signs");
            return Err(SourceFlaw { line, problem, remedy: "copy the table into a file of its own" });
        }
    }
    Ok(())
}

/// Refuses a text that is too long to be parsed, or nests too deep to be walked.
fn parse(text: &str, language: Language) -> Result<Tree, SourceFlaw> {
    require_few_tokens(text)?;
    let mut parser = Parser::new();
    let tree = parser.set_language(&language).ok().and_then(|()| parser.parse(text, None));
    let tree =
        tree.ok_or(SourceFlaw { line: 1, problem: "it cannot be parsed".to_owned(), remedy: "import a CSV table" })?;
    let mut level = vec![tree.root_node()];
    for _ in 0..8 * MAX_DEPTH {
        level = level.into_iter().flat_map(children).collect();
    }
    let too_deep = level.first().map(|&node| line_of(node));
    too_deep.map_or(Ok(tree), |line| {
        Err(SourceFlaw {
            line,
            problem: format!("this nests over {} deep", 8 * MAX_DEPTH),
            remedy: "copy the table into a file of its own",
        })
    })
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}

/// Every node, in the order of the text.
fn descendants(root: Node<'_>) -> Vec<Node<'_>> {
    let mut all = Vec::new();
    let mut waiting = vec![root];
    while let Some(node) = waiting.pop() {
        all.push(node);
        waiting.extend(node.children(&mut node.walk()).collect::<Vec<_>>().into_iter().rev());
    }
    all
}

fn line_of(node: Node) -> usize {
    node.start_position().row + 1
}
