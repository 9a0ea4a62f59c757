//! Bad input: where it is, what is wrong, and what to do.

use std::fmt;

use crate::base::{DeviceError, Message, Term, message};

/// A problem may quote the input, in which one word can be as long as the file.
const LONGEST_PROBLEM: usize = 4000;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub struct InputError {
    place: Option<String>,
    excerpt: Option<String>,
    problem: Message,
    remedy: Message,
    /// The key that the error is about, if it is in a document.
    key: Option<Box<str>>,
}

impl InputError {
    /// What is wrong, without its place or its remedy.
    pub fn problem(&self) -> &Message {
        &self.problem
    }

    pub fn new(problem: impl Into<Message>, remedy: impl Into<Message>) -> Self {
        let mut problem = problem.into();
        let whole = problem.to_string();
        if whole.len() > LONGEST_PROBLEM {
            problem = message![&whole[..whole.floor_char_boundary(LONGEST_PROBLEM)], "…"];
        }
        Self { place: None, excerpt: None, problem, remedy: remedy.into(), key: None }
    }

    /// A name that is none of `known`.
    pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        Self::new(format!("there is no {what} `{name}`"), choose_from(name, &known))
    }

    /// Adds a sentence to the remedy.
    pub fn also(self, more: impl Into<Message>) -> Self {
        let stop = if self.remedy.to_string().ends_with('?') { " " } else { ". " };
        Self { remedy: message![self.remedy, stop, more], ..self }
    }

    pub fn at(self, place: impl Into<String>) -> Self {
        Self { place: Some(place.into()), ..self }
    }

    pub(super) fn about(self, key: &str) -> Self {
        Self { key: Some(key.into()), ..self }
    }

    #[cfg(feature = "window")]
    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    /// The error without its place, for showing right beside what it is about.
    pub fn without_place(self) -> Self {
        Self { place: None, excerpt: None, ..self }
    }

    /// Places the error at a line of `text`, counted from 1, and quotes that line.
    pub fn at_line(self, file: &str, text: &str, line: usize) -> Self {
        let row = text.lines().nth(line.saturating_sub(1)).unwrap_or_default().trim();
        let shown: String = row.chars().filter(|c| !c.is_control()).take(100).collect();
        Self { excerpt: Some(shown).filter(|shown| !shown.is_empty()), ..self.at(format!("{file}:{line}")) }
    }
}

/// For a file that fails while a device is using it.
impl From<InputError> for DeviceError {
    fn from(InputError { place, problem, remedy, .. }: InputError) -> Self {
        Self::new(message![place.map(|place| place + ": ").unwrap_or_default(), problem], remedy)
    }
}

impl From<&InputError> for Message {
    fn from(error: &InputError) -> Self {
        let place = error.place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
        let excerpt = error.excerpt.as_ref().map(|excerpt| format!("\n    | {excerpt}")).unwrap_or_default();
        message![place, &error.problem, excerpt, Term::BeforeRemedy, &error.remedy]
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Message::from(self).fmt(f)
    }
}

/// "did you mean …?" when one of `known` is close to `name`.
pub fn suggest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let name = name.to_lowercase();
    let likeness = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let is_tail = candidate.ends_with(&format!(".{name}"));
        if is_tail { 0.99 } else { strsim::normalized_damerau_levenshtein(&name, &candidate) }
    };
    let (score, best) = known.into_iter().map(|key| (likeness(key), key)).max_by(|a, b| a.0.total_cmp(&b.0))?;
    (score >= 0.6).then(|| format!("did you mean `{best}`?"))
}

fn choose_from(name: &str, known: &[&str]) -> String {
    suggest(name, known.iter().copied()).unwrap_or_else(|| format!("choose from {}", known.join(", ")))
}

/// The problem and the remedy for a RON error inside the value at `key`.
pub(super) fn explain_ron(error: &ron::Error, key: &str) -> (String, String) {
    use ron::Error;
    let inside = if key.is_empty() { String::new() } else { format!(" in `{key}`") };
    match error {
        Error::NoSuchStructField { expected, found, .. } => {
            (format!("unknown key `{found}`"), choose_from(found, expected))
        }
        Error::NoSuchEnumVariant { expected, found, .. } => {
            (format!("unknown name `{found}`{inside}"), choose_from(found, expected))
        }
        Error::MissingStructField { field, .. } => (
            format!("the key `{field}` is missing{inside}"),
            "add it; the files that boardtwin writes show every key".to_owned(),
        ),
        Error::ExpectedFloat | Error::ExpectedInteger => (
            format!("expected a number{inside}"),
            "write a plain number such as 148 or 0.5, without quotes or a unit".to_owned(),
        ),
        Error::Message(message) => (format!("{message}{inside}"), "write an ordinary value here".to_owned()),
        Error::ExpectedComma => {
            (format!("expected a comma after `{key}`"), "add it, and write numbers without a unit".to_owned())
        }
        Error::SuggestRawIdentifier(stray) => (
            format!("`{stray}` stands where a key should{inside}"),
            "decimals take a point, as in 160.5, and every value needs a `key:`".to_owned(),
        ),
        Error::ExpectedArray => {
            (format!("expected a list{inside}"), "put it in square brackets, as in Move([Elbow])".to_owned())
        }
        Error::ExpectedString => (format!("expected text{inside}"), "put it in double quotes".to_owned()),
        other => (format!("{other}{inside}"), "check the brackets, quotes and commas here".to_owned()),
    }
}
