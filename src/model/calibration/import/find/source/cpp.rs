//! The variables of a C or C++ source, such as a sketch.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::{Captures, Regex};
use tree_sitter::Node;

use super::{
    Item, SourceCode, SourceFlaw, Value, Variable, children, descendants,
    expression::{Scope, cast},
    line_of, parse,
    preprocessor::{preprocess, without_comments},
    routines::routines_in,
};

/// An array's name, up to its opening brace.
static ARRAY: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(\w+)\s*(?:\[[^\[\]]{0,64}\]\s*)+\w*\s*=?\s*\{").ok());

/// An array as Java and C# declare it, with its brackets before its name, and the words that C has no use for.
static JAVA_ARRAY: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let brackets = r"(?:\[\] *)+";
    let words = "private|public|protected|final|readonly|new";
    Regex::new(&format!(r"(\w+) *({brackets})(\w+) *=|\bnew +\w+ *{brackets}|\b(?:{words}) ")).ok()
});

/// What a declared name lasts to the end of.
const BLOCKS: [&str; 4] = ["compound_statement", "for_statement", "field_declaration_list", "namespace_definition"];

/// The names that hide others until their block ends.
#[derive(Default)]
struct Locals {
    /// Where the block ends, the name, and what it meant before.
    hidden: Vec<(usize, String, Option<Value>)>,
    /// Every name that has been declared inside a block.
    all: BTreeSet<String>,
}

impl Locals {
    fn declare(&mut self, name: &str, value: Value, block: Option<Node>, scope: &mut Scope) {
        let before = scope.names.insert(name.to_owned(), value);
        self.all.extend(block.map(|_| name.to_owned()));
        self.hidden.extend(block.map(|block| (block.end_byte(), name.to_owned(), before)));
    }

    fn leave_blocks_before(&mut self, node: Node, scope: &mut Scope) {
        while let Some((_, name, before)) = self.hidden.pop_if(|(end, ..)| *end <= node.start_byte()) {
            match before {
                Some(value) => scope.names.insert(name, value),
                None => scope.names.remove(&name),
            };
        }
    }
}

fn ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(node.parent(), Node::parent)
}

pub(super) fn looks_like_cpp(text: &str) -> bool {
    let code = without_comments(text, &mut SourceCode::default());
    code.contains("void setup") || code.contains("};") || ARRAY.as_ref().is_some_and(|array| array.is_match(&code))
}

/// Java, C# and Processing write their arrays almost as C does. Every line keeps its number.
pub(super) fn from_java(text: &str) -> String {
    let as_in_c = |found: &Captures| match (found.get(1), found.get(2), found.get(3)) {
        (Some(kind), Some(brackets), Some(name)) => {
            format!("{} {}{} =", kind.as_str(), name.as_str(), brackets.as_str())
        }
        _ => String::new(),
    };
    JAVA_ARRAY.as_ref().map_or(text.to_owned(), |array| array.replace_all(text, as_in_c).into_owned())
}

pub(super) fn read_cpp(text: &str) -> Result<SourceCode, SourceFlaw> {
    let mut source = SourceCode::default();
    let code = preprocess(text, &mut source)?;
    let tree = parse(&code, tree_sitter_cpp::LANGUAGE.into())?;
    let mut scope = Scope::new(&code, true);
    let mut parsed_at = BTreeSet::new();
    let nodes = descendants(tree.root_node());
    let mut locals = Locals::default();
    scope.reassigned = nodes
        .iter()
        .filter_map(|&node| target_of(node).filter(|target| target.kind() == "identifier"))
        .map(|target| scope.text_of(target))
        .collect();
    for node in nodes {
        locals.leave_blocks_before(node, &mut scope);
        match node.kind() {
            // Inside a function, a variable may no longer have its first value.
            "function_definition" => scope.function_end = scope.function_end.max(node.end_byte()),
            "for_range_loop" => note_change_in_loop(node, &mut scope, &mut source),
            "parameter_declaration" | "optional_parameter_declaration" => {
                if let Some(declarator) = node.child_by_field_name("declarator") {
                    let name = scope.text_of(name_in(declarator).0);
                    let function = ancestors(node).find(|outer| outer.kind() == "function_definition");
                    locals.declare(name, Value::Unknown(name.to_owned()), function.or(Some(node)), &mut scope);
                }
            }
            "struct_specifier" | "class_specifier" => learn_struct(node, &mut scope),
            "enumerator_list" => learn_enum(node, &mut scope),
            "init_declarator" | "field_declaration" if !node.has_error() => {
                if let Some((name, variable)) = declared(node, &mut scope) {
                    let block = ancestors(node).find(|outer| BLOCKS.contains(&outer.kind()));
                    let is_unsteady = block.is_some() && scope.reassigned.contains(variable.name.as_str());
                    let value =
                        if is_unsteady { Value::Unknown(variable.name.clone()) } else { variable.item.value.clone() };
                    locals.declare(&variable.name, value, block, &mut scope);
                    parsed_at.insert(name.start_byte());
                    source.variables.extend(Some(variable).filter(|variable| variable.item.value.is_compound()));
                    source.require_few_arrays()?;
                }
            }
            "assignment_expression" | "update_expression" => note_change(node, &mut scope, &mut source),
            "call_expression" => source.servo_calls.note_call(node, &mut scope),
            _ => {}
        }
    }
    source.calls_with_numbers = scope.calls_with_numbers(tree.root_node());
    // Routines are read with no regard to blocks, so a name that means different things in them has no value.
    scope.names.retain(|name, _| !locals.all.contains(name));
    source.routines = routines_in(tree.root_node(), &mut scope);
    require_whole_arrays(&code, &parsed_at)?;
    Ok(source)
}

/// The parser steps over what it cannot read, and that must not be a table.
fn require_whole_arrays(code: &str, parsed_at: &BTreeSet<usize>) -> Result<(), SourceFlaw> {
    for found in ARRAY.iter().flat_map(|array| array.captures_iter(code)) {
        let name = &found[1];
        let whole = found.get_match();
        let body = code[whole.end()..].split(';').next().unwrap_or_default();
        if parsed_at.contains(&whole.start()) || !body.contains(|c: char| c.is_ascii_digit()) || name == "operator" {
            continue;
        }
        let line = code[..whole.start()].matches('\n').count() + 1;
        return Err(if body.matches('}').count() <= body.matches('{').count() {
            let problem = format!("`{name}` is never closed, so the file may be cut off");
            SourceFlaw { line, problem, remedy: "end the array with `};`, or copy the whole sketch again" }
        } else {
            SourceFlaw {
                line,
                problem: format!("`{name}` is no array that import can read"),
                remedy: "look for a missing comma or brace in it, or a number with a leading 0",
            }
        });
    }
    Ok(())
}

/// The name inside a declarator, and how many `[]` follow it.
fn name_in(mut declarator: Node<'_>) -> (Node<'_>, usize) {
    let mut dimensions = 0;
    while let Some(inner) = declarator.child_by_field_name("declarator").or(declarator.named_child(0)) {
        dimensions += usize::from(declarator.kind() == "array_declarator");
        declarator = inner;
    }
    (declarator, dimensions)
}

fn type_name<'a>(declaration: Node, scope: &Scope<'a>) -> &'a str {
    let Some(kind) = declaration.child_by_field_name("type") else { return "" };
    let is_struct = kind.kind().ends_with("_specifier") && kind.kind() != "sized_type_specifier";
    if is_struct && kind.child_by_field_name("name").is_some() {
        scope.field(kind, "name")
    } else {
        scope.text_of(kind)
    }
}

fn declared<'t>(node: Node<'t>, scope: &mut Scope) -> Option<(Node<'t>, Variable)> {
    let value = node.child_by_field_name("value").or(node.child_by_field_name("default_value"))?;
    let (name, dimensions) = name_in(node.child_by_field_name("declarator")?);
    let kind = type_name(if node.kind() == "init_declarator" { node.parent()? } else { node }, scope);
    let item = scope.item(value);
    let item = stored(item, (kind, dimensions), scope);
    Some((name, Variable { name: scope.text_of(name).to_owned(), line: line_of(name), item, changed_on: None }))
}

/// A value as a variable of this type holds it.
fn stored(Item { line, value }: Item, (kind, dimensions): (&str, usize), scope: &Scope) -> Item {
    let is_number_type = cast(kind, Value::Whole(0)).is_some();
    let value = match value {
        Value::List(items) if dimensions > 0 => {
            Value::List(items.into_iter().map(|item| stored(item, (kind, dimensions - 1), scope)).collect())
        }
        Value::List(mut items) if is_number_type && items.len() == 1 => {
            return stored(items.remove(0), (kind, 0), scope);
        }
        value if is_number_type && let Some(number) = value.number() => {
            cast(kind, value).unwrap_or_else(|| Value::Unknown(format!("({kind}) {number}")))
        }
        // As in `std::vector<Pose>`.
        Value::List(items) if let Some((_, inner)) = kind.split_once('<') => {
            let inner = inner.split([',', '>']).next().unwrap_or_default().trim();
            let dimensions = if matches!(&items[..], [only] if only.value.parts().iter().all(|part| part.value.is_compound()))
            {
                2
            } else {
                1
            };
            return stored(Item { line, value: Value::List(items) }, (inner, dimensions), scope);
        }
        value => scope.typed(kind, value),
    };
    Item { line, value }
}

/// A constructor's parameters stand for the fields, since values are given in their order.
fn learn_struct(node: Node, scope: &mut Scope) {
    let Some(body) = node.child_by_field_name("body") else { return };
    let name = scope.field(node, "name");
    let names_of = |holders: Vec<Node>| -> Vec<String> {
        let declarators = holders
            .iter()
            .flat_map(|holder| holder.children_by_field_name("declarator", &mut holder.walk()).collect::<Vec<_>>());
        let data = declarators.filter(|declarator| declarator.kind() != "function_declarator");
        data.map(|declarator| scope.text_of(name_in(declarator).0).to_owned()).collect()
    };
    let constructors = descendants(body)
        .into_iter()
        .filter(|part| part.kind() == "function_declarator" && scope.field(*part, "declarator") == name);
    let parameters = constructors
        .filter_map(|constructor| constructor.child_by_field_name("parameters"))
        .map(|list| names_of(children(list)));
    let fields =
        parameters.max_by_key(Vec::len).filter(|names| !names.is_empty()).unwrap_or_else(|| names_of(children(body)));
    let alias = node
        .parent()
        .filter(|parent| parent.kind() == "type_definition")
        .map_or("", |parent| scope.field(parent, "declarator"));
    for known_as in [name, alias, scope.text_of(node)].into_iter().filter(|name| !name.is_empty()) {
        scope.types.insert(known_as.to_owned(), fields.clone());
    }
}

fn learn_enum(list: Node, scope: &mut Scope) {
    let mut next = Some(0.0);
    for member in children(list) {
        next = member.child_by_field_name("value").map_or(next, |value| scope.item(value).value.number());
        scope.names.extend(next.map(|number| (scope.field(member, "name").to_owned(), Value::Whole(number as i64))));
        next = next.map(|number| number + 1.0);
    }
}

/// What an assignment, a `++` or a `--` changes.
fn target_of(node: Node<'_>) -> Option<Node<'_>> {
    match node.kind() {
        "assignment_expression" => node.child_by_field_name("left"),
        "update_expression" => node.child_by_field_name("argument"),
        _ => None,
    }
}

/// A constant written into an array, or added to it. What a sketch's own teaching mode writes there is no constant.
fn note_change(node: Node, scope: &mut Scope, source: &mut SourceCode) {
    let Some(target) = target_of(node).filter(|target| target.kind() != "identifier") else { return };
    let name = scope.text_of(name_in(target).0);
    let is_fixed = node
        .child_by_field_name("right")
        .is_none_or(|right| !matches!(scope.item(right).value, Value::Unknown(_)) || scope.mentions(right, name));
    if is_fixed {
        source.note_change(|variable| variable == name, line_of(node));
    }
}

/// A loop that changes an array's rows through a reference, as in `for (auto &row : cells) row[0] += 5`.
fn note_change_in_loop(node: Node, scope: &mut Scope, source: &mut SourceCode) {
    let (Some(declarator), Some(body)) = (node.child_by_field_name("declarator"), node.child_by_field_name("body"))
    else {
        return;
    };
    let row = scope.text_of(name_in(declarator).0);
    let array = scope.field(node, "right");
    let mut targets = descendants(body).into_iter().filter_map(target_of);
    if scope.text_of(declarator).starts_with('&') && targets.any(|target| scope.text_of(name_in(target).0) == row) {
        source.note_change(|variable| variable == array, line_of(node));
    }
}
