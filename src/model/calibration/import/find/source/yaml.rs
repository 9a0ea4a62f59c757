//! The values of a YAML file.

use std::collections::BTreeMap;

use saphyr_parser::{Event, Parser, ScalarStyle};

use super::{Item, MAX_DEPTH, MAX_VALUES, SourceCode, SourceFlaw, Value, Variable, require_few_tokens};

/// A list or a mapping whose end has not come yet.
struct Open {
    line: usize,
    anchor: usize,
    is_mapping: bool,
    /// A mapping's keys and values take turns.
    items: Vec<Item>,
}

pub(super) fn read_yaml(text: &str) -> Result<SourceCode, SourceFlaw> {
    require_few_tokens(text)?;
    let mut source = SourceCode::default();
    let mut open = Vec::<Open>::new();
    let (mut anchors, mut values_left) = (BTreeMap::<usize, Item>::new(), MAX_VALUES);
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| SourceFlaw {
            line: error.marker().line(),
            problem: format!("this is not valid YAML: {}", error.info()),
            remedy: "look at the indentation and the brackets here",
        })?;
        let line = span.start.line();
        let too_large = || SourceFlaw {
            line,
            problem: format!("this has over {MAX_VALUES} values, or nests over {MAX_DEPTH} deep"),
            remedy: "copy the table into a file of its own",
        };
        let (item, anchor) = match event {
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() == MAX_DEPTH => return Err(too_large()),
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                open.push(Open {
                    line,
                    anchor,
                    is_mapping: matches!(event, Event::MappingStart(..)),
                    items: Vec::new(),
                });
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd if let Some(ended) = open.pop() => {
                let anchor = ended.anchor;
                (ended.into_item(), anchor)
            }
            Event::Scalar(text, style, anchor, _) => (Item { line, value: scalar(&text, style) }, anchor),
            Event::Alias(anchor) => match anchors.get(&anchor) {
                Some(item) if item.value.depth() + open.len() > MAX_DEPTH => return Err(too_large()),
                Some(item) => {
                    values_left = values_left.checked_sub(item.value.size()).ok_or_else(too_large)?;
                    (Item { line, ..item.clone() }, 0)
                }
                None => (Item { line, value: Value::Unknown("*".to_owned()) }, 0),
            },
            _ => continue,
        };
        // An anchor is a copy, and an alias is another.
        let size = if anchor == 0 { 1 } else { item.value.size() };
        values_left = values_left.checked_sub(size).ok_or_else(too_large)?;
        if anchor != 0 {
            anchors.insert(anchor, item.clone());
        }
        match open.last_mut() {
            Some(outer) => outer.items.push(item),
            None => source.variables.push(Variable {
                name: "positions".to_owned(),
                line: item.line,
                item,
                changed_on: None,
            }),
        }
    }
    let comment = |(line, text): (usize, &str)| Some((line, text[text.find('#')?..].to_owned()));
    source.comments = (1..).zip(text.lines()).filter_map(comment).collect();
    Ok(source)
}

fn scalar(text: &str, style: ScalarStyle) -> Value {
    match text.parse::<f64>() {
        Ok(number) if style == ScalarStyle::Plain && number.is_finite() => Value::Real(number),
        _ => Value::text(text),
    }
}

impl Open {
    fn into_item(self) -> Item {
        if !self.is_mapping {
            return Item { line: self.line, value: Value::List(self.items) };
        }
        let mut fields = Vec::new();
        let mut items = self.items.into_iter();
        while let Some((key, item)) = items.next().zip(items.next()) {
            let words: Vec<String> = key.value.parts().iter().filter_map(|part| part.value.word()).collect();
            fields.push((key.value.word().unwrap_or(words.join(" ")), Item { line: key.line, ..item }));
        }
        Item { line: self.line, value: Value::Record(fields) }
    }
}
