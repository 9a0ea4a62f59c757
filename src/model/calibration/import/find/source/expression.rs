//! Works out the expressions of C and of Python, whose trees are much alike.

use std::collections::{BTreeMap, BTreeSet};

use tree_sitter::Node;

use super::{Item, MAX_DEPTH, MAX_VALUES, Value, children, descendants, line_of};

/// Calls that only pack what they are given.
const WRAPPERS: [&str; 6] = ["array", "asarray", "list", "tuple", "const", "dict"];

pub(super) struct Scope<'a> {
    pub text: &'a str,
    pub is_c: bool,
    pub names: BTreeMap<String, Value>,
    /// The fields of each struct, class or named tuple, in the order that they are given in.
    pub types: BTreeMap<String, Vec<String>>,
    /// The variables that a C program assigns to, and where the function that is being read ends.
    pub reassigned: BTreeSet<&'a str>,
    pub function_end: usize,
    values_left: usize,
}

impl<'a> Scope<'a> {
    pub fn new(text: &'a str, is_c: bool) -> Self {
        Self {
            text,
            is_c,
            names: BTreeMap::new(),
            types: BTreeMap::new(),
            reassigned: BTreeSet::new(),
            function_end: 0,
            values_left: MAX_VALUES,
        }
    }

    pub fn text_of(&self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    pub fn field(&self, node: Node, name: &str) -> &'a str {
        node.child_by_field_name(name).map_or("", |child| self.text_of(child))
    }

    pub fn item(&mut self, node: Node) -> Item {
        let unknown =
            |scope: &Self| Value::Unknown(scope.text_of(node).chars().filter(|c| !c.is_control()).take(40).collect());
        Item { line: line_of(node), value: self.value(node).unwrap_or_else(|| unknown(self)) }
    }

    /// None if it cannot be told before the program runs.
    pub fn truth(&mut self, node: Node) -> Option<bool> {
        Some(self.value(node)?.number()? != 0.0)
    }

    /// The lines of calls that pass three plain numbers or more, or write one to a servo.
    pub fn calls_with_numbers(&self, root: Node) -> Vec<usize> {
        let is_number = |node: &&Node| ["number_literal", "integer", "float"].contains(&node.kind());
        let passes_numbers = |call: &Node| {
            let numbers =
                call.child_by_field_name("arguments").map_or(0, |list| children(list).iter().filter(is_number).count());
            let function = self.field(*call, "function");
            !self.types.contains_key(function)
                && function != "map"
                && (numbers >= 3 || (numbers == 1 && function.contains(".write")))
        };
        descendants(root)
            .into_iter()
            .filter(|node| node.kind().starts_with("call"))
            .filter(passes_numbers)
            .map(line_of)
            .collect()
    }

    pub fn mentions(&self, node: Node, name: &str) -> bool {
        descendants(node).into_iter().any(|part| part.kind().ends_with("identifier") && self.text_of(part) == name)
    }

    fn part(&mut self, node: Node, field: &str) -> Option<Value> {
        self.value(node.child_by_field_name(field)?)
    }

    fn value(&mut self, node: Node) -> Option<Value> {
        let text = self.text_of(node);
        match node.kind() {
            "number_literal" | "integer" | "float" => literal(text, self.is_c),
            "true" => Some(Value::Whole(1)),
            "false" => Some(Value::Whole(0)),
            "string_literal" | "char_literal" | "string" => Some(Value::text(text.trim_matches(['"', '\'']))),
            "identifier" if node.start_byte() < self.function_end && self.reassigned.contains(text) => None,
            "identifier" => {
                let known = self.names.get(text)?;
                // Only arrays can multiply, so plain numbers are still known once the budget is spent.
                if known.is_compound() {
                    if self.values_left > 0 {
                        self.values_left = self.values_left.saturating_sub(known.size());
                    }
                    if self.values_left == 0 || known.depth() >= MAX_DEPTH {
                        return None;
                    }
                }
                Some(known.clone())
            }
            "parenthesized_expression" | "condition_clause" => self.value(*children(node).first()?),
            "initializer_list" | "argument_list" | "list" | "tuple" | "expression_list" | "dictionary" => {
                Some(self.collection(node))
            }
            "compound_literal_expression" => {
                let value = self.part(node, "value")?;
                Some(self.typed(self.field(node, "type"), value))
            }
            "cast_expression" => cast(self.field(node, "type"), self.part(node, "value")?),
            "call_expression" | "call" => self.call(node),
            "unary_expression" | "unary_operator" | "not_operator" => {
                let value = self.part(node, "argument")?;
                match self.field(node, "operator") {
                    "-" => self.operate(Value::Whole(0), "-", value),
                    "+" => Some(value),
                    "!" | "" => Some(Value::Whole((value.number()? == 0.0).into())),
                    _ => None,
                }
            }
            "binary_expression" | "binary_operator" | "boolean_operator" => {
                let left = self.part(node, "left")?;
                let right = self.part(node, "right")?;
                self.operate(left, self.field(node, "operator"), right)
            }
            "comparison_operator" => {
                let [left, right] = children(node)[..] else { return None };
                let left = self.value(left)?;
                let right = self.value(right)?;
                self.operate(left, self.field(node, "operators"), right)
            }
            "conditional_expression" if self.is_c => {
                let branch =
                    if self.truth(node.child_by_field_name("condition")?)? { "consequence" } else { "alternative" };
                self.part(node, branch)
            }
            _ => None,
        }
    }

    /// A record if its parts have keys, and a list if none has.
    fn collection(&mut self, node: Node) -> Value {
        if children(node).iter().any(|part| self.field(*part, "designator").starts_with('[')) {
            return self.indexed(node).unwrap_or(Value::Unknown("[index] = ...".to_owned()));
        }
        let mut keys = Vec::new();
        let mut items = Vec::new();
        for part in children(node) {
            let key = match part.kind() {
                "pair" => Some(
                    self.part(part, "key").and_then(|key| key.word()).unwrap_or(self.field(part, "key").to_owned()),
                ),
                "keyword_argument" => Some(self.field(part, "name").to_owned()),
                "initializer_pair" => Some(self.field(part, "designator").trim_start_matches('.').to_owned()),
                _ => None,
            };
            let value = if key.is_some() { part.child_by_field_name("value").unwrap_or(part) } else { part };
            items.push(Item { line: line_of(part), ..self.item(value) });
            keys.push(key);
        }
        if node.kind() != "dictionary" && keys.iter().all(Option::is_none) {
            return Value::List(items);
        }
        Value::Record(keys.into_iter().map(Option::unwrap_or_default).zip(items).collect())
    }

    /// As in `{[2] = 7, [1] = 5}`, in the order of the indices. None if they leave a gap.
    fn indexed(&mut self, node: Node) -> Option<Value> {
        let mut items = BTreeMap::new();
        let mut next = 0;
        for part in children(node) {
            let designator = part.child_by_field_name("designator");
            if let Some(designator) = designator {
                next = self.value(designator.named_child(0)?)?.number()? as i32;
            }
            items.insert(next, self.item(designator.and(part.child_by_field_name("value")).unwrap_or(part)));
            next = next.checked_add(1)?;
        }
        let (&first, &last) = (items.keys().next()?, items.keys().next_back()?);
        ((0..=1).contains(&first) && (last - first) as usize + 1 == items.len())
            .then(|| Value::List(items.into_values().collect()))
    }

    fn call(&mut self, node: Node) -> Option<Value> {
        let function = self.field(node, "function");
        let arguments = self.part(node, "arguments")?;
        let function = function.rsplit('.').next()?;
        match (&arguments, arguments.parts().first()) {
            _ if self.types.contains_key(function) => Some(self.typed(function, arguments)),
            (Value::Record(_), _) if function == "dict" => Some(arguments),
            (_, Some(first)) if WRAPPERS.contains(&function) => Some(first.value.clone()),
            (_, Some(angle)) if function == "radians" => Some(Value::Real(angle.value.number()?.to_radians())),
            (Value::List(all), Some(only)) if all.len() == 1 => cast(function, only.value.clone()),
            _ => None,
        }
    }

    /// Gives a list of values the names of its type's fields.
    pub fn typed(&self, name: &str, value: Value) -> Value {
        match (self.types.get(name), value) {
            (Some(fields), Value::List(items)) if items.len() <= fields.len() => {
                Value::Record(fields.iter().cloned().zip(items).collect())
            }
            (Some(fields), Value::Record(given)) if given.len() <= fields.len() => {
                let named = |((key, item), field): ((String, Item), &String)| {
                    (if key.is_empty() { field.clone() } else { key }, item)
                };
                Value::Record(given.into_iter().zip(fields).map(named).collect())
            }
            (_, value) => value,
        }
    }

    fn operate(&self, left: Value, operator: &str, right: Value) -> Option<Value> {
        match (left, operator, right) {
            (Value::List(first), "+", Value::List(second)) if !self.is_c => Some(Value::List([first, second].concat())),
            (Value::Text(a), "==" | "!=", Value::Text(b)) => {
                Some(Value::Whole(((a == b) == (operator == "==")).into()))
            }
            (Value::Whole(a), "/", Value::Whole(b)) if self.is_c => a.checked_div(b).map(Value::Whole),
            (left, _, right) => {
                let a = left.number()?;
                let b = right.number()?;
                let result = match operator {
                    "+" => a + b,
                    "-" => a - b,
                    "*" => a * b,
                    "/" => a / b,
                    "//" => (a / b).floor(),
                    _ => f64::from(compare(a, operator, b)?),
                };
                let is_whole = matches!((left, right), (Value::Whole(_), Value::Whole(_))) && operator != "/";
                result.is_finite().then_some(if is_whole { Value::Whole(result as i64) } else { Value::Real(result) })
            }
        }
    }
}

fn compare(a: f64, operator: &str, b: f64) -> Option<bool> {
    Some(match operator {
        "==" => a == b,
        "!=" => a != b,
        "<" => a < b,
        "<=" => a <= b,
        ">" => a > b,
        ">=" => a >= b,
        "&&" | "and" => a != 0.0 && b != 0.0,
        "||" | "or" => a != 0.0 || b != 0.0,
        _ => return None,
    })
}

/// What is left of a number in a variable of this type. None if that is no type of number, or too small a one.
pub(super) fn cast(kind: &str, value: Value) -> Option<Value> {
    let (kind, number) = (kind.trim_start_matches("static_cast<").trim_end_matches('>'), value.number()?);
    let largest = match kind {
        "float" | "double" => return Some(Value::Real(number)),
        "byte" | "uint8_t" | "unsigned char" => 255.0,
        "char" | "int8_t" => 127.0,
        _ if ["int", "uint", "unsigned", "long", "short", "word"].iter().any(|name| kind.starts_with(name)) => f64::MAX,
        _ => return None,
    };
    (number <= largest).then_some(Value::Whole(number as i64))
}

/// None for a leading 0: C reads `076` as 62, which nobody means.
fn literal(text: &str, is_c: bool) -> Option<Value> {
    let text = text.replace(['_', '\''], "").to_lowercase();
    if let Some(digits) = text.strip_prefix("0x") {
        return i64::from_str_radix(digits.trim_end_matches(['u', 'l']), 16).ok().map(Value::Whole);
    }
    let text = if is_c { text.trim_end_matches(['u', 'l', 'f']) } else { &text };
    match text.parse() {
        Ok(whole) => {
            (whole == 0 || !text.trim_start_matches(['-', '+']).starts_with('0')).then_some(Value::Whole(whole))
        }
        Err(_) => text.parse().ok().filter(|real: &f64| real.is_finite()).map(Value::Real),
    }
}
