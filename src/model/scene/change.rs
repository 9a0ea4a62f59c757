//! Another value for one key of a scene.

use std::{fmt, sync::LazyLock};

use regex::{Captures, Regex};

use crate::base::{document::Document, units::significant};

/// A comment, a text, a name or a number.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?<comment>//.*)|"[^"]*"|[A-Za-z_]\w*|(?<number>-?[\d.]+(?:[eE]-?\d+)?)"#).expect("it is a constant")
});

#[derive(Clone, Debug, PartialEq)]
pub struct KeyChange {
    pub key: String,
    /// The value on one line, as `--set` takes it.
    pub value: String,
}

impl KeyChange {
    pub fn new(key: &str, value: impl ToString) -> Self {
        Self { key: key.to_owned(), value: value.to_string() }
    }

    /// What a file has at `key`, written the same way whatever its layout.
    pub fn found_in(file: &Document, key: &str) -> Option<Self> {
        let plain = WORD.replace_all(file.get(key)?, |word: &Captures| match number_in(word) {
            Some(number) => number.to_string(),
            None if word.name("comment").is_some() => String::new(),
            None => word[0].to_owned(),
        });
        let packed = [",)", ",]", ",}"]
            .iter()
            .fold(plain.split_whitespace().collect::<String>(), |text, end| text.replace(end, &end[1..]));
        Some(Self::new(key, packed))
    }

    pub fn number(&self) -> Option<f64> {
        self.value.parse().ok()
    }

    fn numbers(&self) -> Vec<f64> {
        WORD.captures_iter(&self.value).filter_map(|word| number_in(&word)).collect()
    }

    /// With each of its numbers put through `change`, and rounded to three figures.
    pub fn map(&self, mut change: impl FnMut(f64) -> f64) -> Self {
        let value = WORD.replace_all(&self.value, |word: &Captures| match number_in(word) {
            Some(number) => significant(change(number), 3).to_string(),
            None => word[0].to_owned(),
        });
        Self::new(&self.key, value)
    }

    /// A share of the way to `goal`; all of it if they differ in more than their numbers.
    pub fn towards(&self, goal: &Self, share: f64) -> Self {
        if share >= 1.0 || self.map(|_| 0.0) != goal.map(|_| 0.0) {
            return goal.clone();
        }
        let mut goals = goal.numbers().into_iter();
        self.map(|from| match goals.next() {
            Some(to) if from * to > 0.0 => from * (to / from).powf(share),
            Some(to) => from + (to - from) * share,
            None => from,
        })
    }
}

fn number_in(word: &Captures) -> Option<f64> {
    word.name("number")?.as_str().parse().ok()
}

impl fmt::Display for KeyChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.key, self.value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_reads_the_same_however_it_is_laid_out() {
        let file = Document::new("a", "(a: {\"X1\": (1.50, // far\n -2e1,),})".to_owned()).unwrap();
        assert_eq!(KeyChange::found_in(&file, "a").unwrap().to_string(), "a={\"X1\":(1.5,-20)}");
    }

    #[test]
    fn only_numbers_go_part_of_the_way() {
        let half = |from, to| KeyChange::new("a", from).towards(&KeyChange::new("a", to), 0.5).value;
        assert_eq!(
            [half("16", "1"), half("(0,15)", "(0,0)"), half("Serial", "Locked(3)")],
            ["4", "(0,7.5)", "Locked(3)"]
        );
    }
}
