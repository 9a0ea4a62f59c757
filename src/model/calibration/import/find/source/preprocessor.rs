//! C's preprocessor, as far as a table needs it. Every line keeps its number.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::Regex;

use super::{MAX_DEPTH, SourceCode, SourceFlaw, descendants, expression::Scope, parse, require_few_tokens};

/// Comments, and the literals in which `//` starts none.
static NOT_CODE: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"//[^\n]*|/\*(?s:.*?)(?:\*/|\z)|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)'"#).ok());
/// A literal, a number or a name. Only a name can be a macro.
static TOKEN: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)'|\w+"#).ok());
static DEFINED: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\bdefined\s*(?:\(\s*(\w+)\s*\)|(\w+))").ok());
/// What the compiler defines for one board and not for another.
static OF_THE_BOARD: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"\b(__AVR|ARDUINO_(AVR|ARCH|SAM)|ESP\d)").ok());

const MAX_EXPANDED_BYTES: usize = 4 << 20;
/// A macro whose arguments are longer is left as it stands.
const LONGEST_ARGUMENTS: usize = 1000;

struct Macro {
    parameters: Option<Vec<String>>,
    body: String,
}

/// An `#if` that has not met its `#endif`.
struct Condition {
    is_on: bool,
    /// One of its branches is known to be the one.
    is_settled: bool,
    /// The tests so far whose outcome the text does not tell.
    open_tests: String,
}

struct Preprocessor {
    /// A header of the owner's own has been included, which may define any macro.
    has_unread_header: bool,
    macros: BTreeMap<String, Macro>,
    conditions: Vec<Condition>,
    bytes_left: usize,
}

/// The code that the compiler would see. Comments, and what is switched off, are noted in `source`.
pub(super) fn preprocess(text: &str, source: &mut SourceCode) -> Result<String, SourceFlaw> {
    let mut state = Preprocessor {
        has_unread_header: false,
        macros: BTreeMap::new(),
        conditions: Vec::new(),
        bytes_left: MAX_EXPANDED_BYTES,
    };
    ["PROGMEM", "F(text) text", "ARDUINO 10819", "__cplusplus 201103"]
        .into_iter()
        .for_each(|definition| state.define(definition));
    let plain = without_comments(text, source);
    let mut code = String::new();
    let mut directive = String::new();
    require_few_tokens(&plain)?;
    for (number, line) in (1..).zip(plain.lines()) {
        if !directive.is_empty() || line.trim_start().starts_with('#') {
            directive += line.trim_end().trim_end_matches('\\');
            if !line.trim_end().ends_with('\\') {
                state.obey(std::mem::take(&mut directive).trim_start().trim_start_matches('#').trim());
            }
        } else if state.is_on() {
            let remedy = "copy the table into a file of its own";
            let endless =
                || SourceFlaw { line: number, problem: "the macros on this line grow past 4 MB".to_owned(), remedy };
            code += &state.expand(line, &mut Vec::new()).ok_or_else(endless)?;
        } else {
            source.comments.remove(&number);
            match source.switched_off.last_mut() {
                Some(lines) if *lines.end() + 1 == number => *lines = *lines.start()..=number,
                _ => source.switched_off.push(number..=number),
            }
        }
        code.push('\n');
    }
    Ok(code)
}

pub(super) fn without_comments(text: &str, source: &mut SourceCode) -> String {
    let mut plain = String::new();
    let mut from = 0;
    let mut line = 1;
    for comment in
        NOT_CODE.iter().flat_map(|pattern| pattern.find_iter(text)).filter(|found| found.as_str().starts_with('/'))
    {
        let (before, breaks) = (&text[from..comment.start()], comment.as_str().matches('\n').count());
        line += before.matches('\n').count();
        *source.comments.entry(line).or_default() += comment.as_str();
        plain.extend([before, " ", &"\n".repeat(breaks)]);
        (from, line) = (comment.end(), line + breaks);
    }
    plain + &text[from..]
}

impl Preprocessor {
    fn is_on(&self) -> bool {
        self.conditions.last().is_none_or(|condition| condition.is_on)
    }

    fn obey(&mut self, directive: &str) {
        let (word, rest) = directive.split_at(directive.find(|c: char| !c.is_alphabetic()).unwrap_or(directive.len()));
        let test = match word {
            "ifdef" => format!("defined {rest}"),
            "ifndef" => format!("!defined {rest}"),
            "else" => "1".to_owned(),
            _ => rest.to_owned(),
        };
        match word {
            "define" if self.is_on() => self.define(rest.trim()),
            "undef" if self.is_on() => _ = self.macros.remove(rest.trim()),
            "if" | "ifdef" | "ifndef" => self.branch(!self.is_on(), String::new(), &test),
            "include" if self.is_on() => self.has_unread_header |= rest.contains('"') && !rest.contains("Arduino.h"),
            "elif" | "else" if let Some(before) = self.conditions.pop() => {
                self.branch(before.is_settled, before.open_tests, &test)
            }
            "endif" => _ = self.conditions.pop(),
            _ => {}
        }
    }

    /// Where the text does not tell which branch is taken, all are read, and two tables for a slot are then refused.
    fn branch(&mut self, is_settled: bool, mut open_tests: String, test: &str) {
        let truth = if is_settled { Some(false) } else { self.truth(test) };
        if truth.is_none() {
            open_tests += &format!(" {test} ");
        }
        let is_settled = is_settled || truth == Some(true);
        self.conditions.push(Condition { is_on: truth != Some(false), is_settled, open_tests });
    }

    fn truth(&mut self, test: &str) -> Option<bool> {
        let is_unknown = |name: &str| {
            name.starts_with(|c: char| c.is_alphabetic() || c == '_')
                && !["defined", "true", "false"].contains(&name)
                && !self.macros.contains_key(name)
        };
        let may_be_from_header =
            self.has_unread_header && TOKEN.as_ref()?.find_iter(test).any(|token| is_unknown(token.as_str()));
        if may_be_from_header || OF_THE_BOARD.as_ref()?.is_match(test) {
            return None;
        }
        let is_defined = |found: &regex::Captures| {
            let name = found.get(1).or(found.get(2)).map_or("", |name| name.as_str());
            u8::from(self.macros.contains_key(name)).to_string()
        };
        let test = DEFINED.as_ref()?.replace_all(test, is_defined).into_owned();
        let code = format!("({});", self.expand(&test, &mut Vec::new())?);
        let tree = parse(&code, tree_sitter_cpp::LANGUAGE.into()).ok()?;
        let mut scope = Scope::new(&code, true);
        let nodes = descendants(tree.root_node());
        // A name that is no macro counts as 0.
        for &name in nodes.iter().filter(|node| node.kind() == "identifier") {
            scope.names.insert(scope.text_of(name).to_owned(), super::Value::Whole(0));
        }
        scope.truth(nodes.into_iter().find(|node| node.kind() == "parenthesized_expression")?)
    }

    fn define(&mut self, definition: &str) {
        let (name, rest) = definition
            .split_at(definition.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(definition.len()));
        let (parameters, body) = match rest.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
            Some((list, body)) => (Some(list.split(',').map(|name| name.trim().to_owned()).collect()), body.trim()),
            None => (None, rest.trim()),
        };
        // Two branches that are both read may give it two meanings, and so may a header that its test asks about.
        let differs = self.macros.get(name).is_some_and(|before| before.body != body);
        let is_doubtful = self.conditions.iter().any(|Condition { open_tests, .. }| {
            let is_tested = open_tests.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name);
            !open_tests.is_empty() && (differs || is_tested)
        });
        self.macros
            .insert(name.to_owned(), Macro { parameters, body: if is_doubtful { name } else { body }.to_owned() });
    }

    /// `within` are the macros being expanded, which do not expand again. None if it grows too long.
    fn expand(&mut self, text: &str, within: &mut Vec<String>) -> Option<String> {
        self.bytes_left = self.bytes_left.checked_sub(text.len() + 1)?;
        let mut expanded = String::new();
        let mut rest = text;
        while let Some(token) = TOKEN.as_ref()?.find(rest) {
            let name = token.as_str();
            let after = &rest[token.end()..];
            expanded += &rest[..token.start()];
            let may_expand = within.len() < MAX_DEPTH && !within.iter().any(|outer| outer == name);
            let defined = if may_expand { self.macros.get(name) } else { None };
            match defined.and_then(|found| found.applied_to(after)) {
                Some((body, after)) => {
                    within.push(name.to_owned());
                    expanded += &format!(" {} ", self.expand(&body, within)?);
                    within.pop();
                    rest = after;
                }
                None => {
                    expanded += name;
                    rest = after;
                }
            }
        }
        Some(expanded + rest)
    }
}

impl Macro {
    /// Its body with the arguments that `after` starts with, and what follows those.
    fn applied_to<'a>(&self, after: &'a str) -> Option<(String, &'a str)> {
        let Some(parameters) = &self.parameters else { return Some((self.body.clone(), after)) };
        let list = after.trim_start().strip_prefix('(')?;
        let mut arguments = BTreeMap::new();
        let mut depth = 0;
        let mut from = 0;
        for (at, sign) in list.char_indices().take(LONGEST_ARGUMENTS) {
            if depth == 0 && [',', ')'].contains(&sign) {
                arguments.insert(parameters.get(arguments.len())?.as_str(), &list[from..at]);
                from = at + 1;
            }
            match sign {
                '(' => depth += 1,
                ')' if depth > 0 => depth -= 1,
                ')' => {
                    // The text is made before its size can be counted, so it must be known to be small.
                    if self.body.len().saturating_mul(from) > MAX_EXPANDED_BYTES {
                        return None;
                    }
                    let fill =
                        |found: &regex::Captures| arguments.get(&found[0]).copied().unwrap_or(&found[0]).to_owned();
                    return Some((TOKEN.as_ref()?.replace_all(&self.body, fill).into_owned(), &list[from..]));
                }
                _ => {}
            }
        }
        None
    }
}
