//! The variables of a Python source. A JSON text is one Python expression, and is read as that.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::Regex;
use tree_sitter::Node;

use super::{
    Item, MAX_ARRAYS, SourceCode, SourceFlaw, Value, Variable, children, descendants, expression::Scope, line_of,
    parse, routines::routines_in,
};

static TABLE: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"(?m)^\s*[\w.]+\s*(:[^=\n]+)?=\s*[\w.]*[\[{(][^;\n]*$|\A\s*[\[{]\s*["\[{]"#).ok());

pub(super) fn looks_like_python(text: &str) -> bool {
    TABLE.as_ref().is_some_and(|table| table.is_match(text))
}

pub(super) fn read_python(text: &str) -> Result<SourceCode, SourceFlaw> {
    let tree = parse(text, tree_sitter_python::LANGUAGE.into())?;
    let nodes = descendants(tree.root_node());
    if let Some(&broken) = nodes.iter().find(|node| node.is_error() || node.is_missing()) {
        let problem = "this is neither valid Python nor JSON, so the file may be cut off".to_owned();
        return Err(SourceFlaw {
            line: line_of(broken),
            problem,
            remedy: "look for a missing comma or bracket from here on",
        });
    }
    let mut reader =
        PythonReader { scope: Scope::new(text, false), source: SourceCode::default(), aliases: BTreeMap::new() };
    let comments = nodes.iter().filter(|node| node.kind() == "comment");
    reader.source.comments = comments.map(|&node| (line_of(node), reader.scope.text_of(node).to_owned())).collect();
    reader.block(tree.root_node(), true);
    reader.source.require_few_arrays()?;
    reader.source.calls_with_numbers = reader.scope.calls_with_numbers(tree.root_node());
    reader.source.routines = routines_in(tree.root_node(), &mut reader.scope);
    Ok(reader.source)
}

struct PythonReader<'a> {
    scope: Scope<'a>,
    source: SourceCode,
    /// The expressions that names were taken from, as `row` is from `table` in `for row in table`.
    aliases: BTreeMap<&'a str, Vec<&'a str>>,
}

const CHANGING_METHODS: [&str; 8] =
    [".append", ".update", ".extend", ".reverse", ".insert", ".sort", ".pop", ".remove"];

/// `self.table` and `arm.table` are taken for the same.
fn last_word(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

impl PythonReader<'_> {
    /// A block that `is_sure` to run replaces what came before it. Any other stands beside that.
    fn block(&mut self, block: Node, is_sure: bool) {
        for node in children(block) {
            if self.source.variables.len() > MAX_ARRAYS {
                return;
            }
            match node.kind() {
                "assignment" => self.assign(node, is_sure),
                "augmented_assignment" => self.note_change(node.child_by_field_name("left").unwrap_or(node)),
                "call" => self.call(node),
                "for_statement" => {
                    self.learn_aliases(node);
                    self.block(node, false);
                }
                "dictionary" | "list" if block.kind() != "for_statement" => {
                    let item = self.scope.item(node);
                    self.declare("positions", item, false);
                }
                "if_statement" => self.choose(node, is_sure),
                "class_definition" => {
                    self.learn_class(node);
                    self.block(node, false);
                }
                "expression_statement" => self.block(node, is_sure),
                kind if kind.ends_with("_statement")
                    || kind.ends_with("_definition")
                    || kind.ends_with("_clause")
                    || kind == "block" =>
                {
                    self.block(node, false)
                }
                _ => {}
            }
        }
    }

    fn call(&mut self, call: Node) {
        let Some(function) = call.child_by_field_name("function") else { return };
        let name = self.scope.text_of(function);
        if CHANGING_METHODS.iter().any(|method| name.ends_with(method)) {
            self.note_change(function);
        } else {
            self.source.servo_calls.note_call(call, &mut self.scope);
        }
    }

    /// Notes which names a loop or an assignment takes from which others.
    fn learn_aliases(&mut self, node: Node) {
        let names = |side| {
            let parts = node.child_by_field_name(side).map(descendants).unwrap_or_default();
            let names = parts.into_iter().filter(|part| part.kind() == "identifier");
            names.map(|name| self.scope.text_of(name)).collect::<Vec<_>>()
        };
        let aliases = names("left");
        let sources = names("right");
        self.aliases.extend(aliases.into_iter().map(|alias| (alias, sources.clone())));
    }

    fn choose(&mut self, statement: Node, mut is_sure: bool) {
        let others: Vec<Node> = statement.children_by_field_name("alternative", &mut statement.walk()).collect();
        let mut is_settled = false;
        for branch in [statement].into_iter().chain(others) {
            let Some(body) = branch.child_by_field_name("consequence").or(branch.child_by_field_name("body")) else {
                continue;
            };
            let truth = branch.child_by_field_name("condition").map_or(Some(true), |test| self.scope.truth(test));
            if is_settled || truth == Some(false) {
                self.source.switched_off.push(line_of(body)..=body.end_position().row + 1);
                continue;
            }
            is_sure &= truth.is_some();
            is_settled = truth.is_some();
            self.block(body, is_sure);
        }
    }

    fn assign(&mut self, node: Node, is_sure: bool) {
        let (Some(left), Some(right)) = (node.child_by_field_name("left"), node.child_by_field_name("right")) else {
            return;
        };
        let item = self.scope.item(right);
        if left.kind() == "identifier" && ["identifier", "subscript", "attribute"].contains(&right.kind()) {
            self.learn_aliases(node);
        }
        if self.scope.field(right, "function").ends_with(".PWM") {
            self.source.servo_calls.note_call(right, &mut self.scope);
        }
        if left.kind() == "attribute" {
            self.source.servo_calls.note_attribute(left, right, &mut self.scope);
        }
        match (left.kind(), item.value.clone()) {
            ("identifier", _) if self.scope.field(right, "function").ends_with("namedtuple") => {
                self.learn_named_tuple(left, right)
            }
            // A field of a row, as in `table[4].base`.
            ("attribute", _) if self.is_inside_another(left) => self.note_change(left),
            ("identifier" | "attribute", _) => {
                self.declare(self.scope.text_of(left), Item { line: line_of(left), ..item }, is_sure)
            }
            ("pattern_list" | "tuple_pattern", Value::List(items)) => {
                children(left)
                    .into_iter()
                    .zip(items)
                    .for_each(|(name, item)| self.declare(self.scope.text_of(name), item, is_sure));
            }
            ("subscript", _) => self.set_entry(left, (right, item), is_sure),
            _ => {}
        }
    }

    fn declare(&mut self, name: &str, item: Item, is_sure: bool) {
        let is_doubtful = !is_sure && self.scope.names.contains_key(name);
        let value = if is_doubtful { Value::Unknown(name.to_owned()) } else { item.value.clone() };
        self.scope.names.insert(name.to_owned(), value);
        if item.value.is_compound() {
            for replaced in self.source.variables.extract_if(.., |variable| is_sure && variable.name == name) {
                self.source.switched_off.push(replaced.line..=replaced.item.last_line());
            }
            self.source.variables.push(Variable { name: name.to_owned(), line: item.line, item, changed_on: None });
        } else {
            self.source.note_change(|variable| variable == name, item.line);
        }
    }

    /// Follows an assignment such as `POSITIONS["X1"] = (116, 83, 90)`.
    fn set_entry(&mut self, place: Node, (value, item): (Node, Item), is_sure: bool) {
        let name = self.scope.field(place, "value");
        let Some(key) = place.child_by_field_name("subscript").and_then(|key| self.scope.item(key).value.word()) else {
            // What a teaching mode writes there is neither a constant nor made from the table.
            let is_constant = item.value.parts().iter().all(|part| part.value.number().is_some())
                && !matches!(item.value, Value::Unknown(_));
            if is_constant || self.scope.mentions(value, last_word(name)) || self.scope.text_of(place).contains(':') {
                self.note_change(place);
            }
            return;
        };
        match self
            .source
            .variables
            .iter_mut()
            .rfind(|variable| variable.name == name)
            .map(|variable| &mut variable.item.value)
        {
            Some(Value::Record(entries)) if is_sure => {
                entries.retain(|(known, _)| *known != key);
                entries.push((key, item));
            }
            _ => self.note_change(place),
        }
    }

    fn is_inside_another(&self, field: Node) -> bool {
        let owner = self.scope.field(field, "object");
        owner.contains('[') || self.aliases.contains_key(owner)
    }

    /// Everything on the way to `place` is changed, and whatever that was taken from.
    fn note_change(&mut self, place: Node) {
        let owners = std::iter::successors(Some(place), |part| {
            part.child_by_field_name("value").or(part.child_by_field_name("object"))
        });
        let mut names: Vec<&str> = owners.map(|part| last_word(self.scope.text_of(part))).collect();
        for name in &names {
            self.scope.names.insert((*name).to_owned(), Value::Unknown((*name).to_owned()));
        }
        // Twice, for a loop within a loop.
        for _ in 0..2 {
            let sources: Vec<&str> =
                names.iter().filter_map(|name| self.aliases.get(name)).flatten().copied().collect();
            names.extend(sources);
        }
        self.source.note_change(|variable| names.contains(&last_word(variable)), line_of(place));
    }

    fn learn_named_tuple(&mut self, name: Node, call: Node) {
        let Some(&fields) = call.child_by_field_name("arguments").map(children).unwrap_or_default().get(1) else {
            return;
        };
        let words = self.scope.text_of(fields).split(|c: char| !c.is_alphanumeric() && c != '_');
        let fields = words.filter(|word| !word.is_empty()).map(str::to_owned).collect();
        self.scope.types.insert(self.scope.text_of(name).to_owned(), fields);
    }

    /// The parameters of its `__init__`, or else its annotated fields.
    fn learn_class(&mut self, class: Node) {
        let parts = descendants(class);
        let constructor = parts
            .iter()
            .find(|&&part| part.kind() == "function_definition" && self.scope.field(part, "name") == "__init__");
        let holders: Vec<Node> = match constructor.and_then(|constructor| constructor.child_by_field_name("parameters"))
        {
            Some(parameters) => children(parameters).into_iter().skip(1).collect(),
            None => parts
                .iter()
                .copied()
                .filter(|part| part.kind() == "assignment" && part.child_by_field_name("type").is_some())
                .collect(),
        };
        let fields = holders
            .into_iter()
            .map(|holder| self.scope.text_of(holder.named_child(0).unwrap_or(holder)).to_owned())
            .collect();
        self.scope.types.insert(self.scope.field(class, "name").to_owned(), fields);
    }
}
