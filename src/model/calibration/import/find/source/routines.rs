//! The poses that a program keeps inside its calls: a function, a `case` or an `if` for each slot.

use std::collections::BTreeMap;

use tree_sitter::Node;

use super::{
    Item, MAX_ARRAYS, Value, children, descendants,
    expression::Scope,
    line_of,
    servo_calls::{arguments_of, is_servo, servo_and_method},
};
use crate::model::{
    calibration::import::wanted::words_of,
    kinematics::{Joint, is_gripper},
};

/// A library's function that moves an arm has one of these in its name.
const MOVING: [&str; 8] = ["move", "servo", "arm", "pos", "angle", "joint", "goto", "robot"];
/// A program's own function is taken to move the arm, unless its name says that it shows the game.
const SHOWING: [&str; 8] = ["draw", "show", "print", "led", "light", "color", "rgb", "tone"];
/// The methods that give one servo a value.
const WRITING: [&str; 5] = ["write", "writeMicroseconds", "slowmove", "easeTo", "ChangeDutyCycle"];
/// No arm has fewer joints.
const FEWEST_VALUES: usize = 3;
/// No routine for one slot goes through more poses, or moves more servos.
const MOST_POSES: usize = 20;

/// A stretch of a program that may be for one slot.
pub struct Routine {
    /// The function's name, or the value that the `case` or the `if` is for.
    pub key: String,
    /// For a `case` or an `if`, the function that it stands in.
    pub within: Option<String>,
    /// Each is a record of numbers, named for the servos or for the parameters if those are known.
    pub poses: Vec<Item>,
}

/// A routine that is being read.
#[derive(Default)]
struct RoutineProgress {
    poses: Vec<Item>,
    /// The last value that was written to each servo.
    servos: BTreeMap<String, Item>,
    /// A servo was written to since the last pose was kept.
    has_moved: bool,
}

struct RoutineReader<'a, 's> {
    scope: &'s mut Scope<'a>,
    /// The parameters of each function that the program declares.
    parameters: BTreeMap<&'a str, Vec<&'a str>>,
    /// Where each name first stands, since servos are mostly declared from the base outwards.
    first_seen: BTreeMap<&'a str, usize>,
    routines: Vec<Routine>,
}

pub(super) fn routines_in(root: Node, scope: &mut Scope) -> Vec<Routine> {
    let mut reader =
        RoutineReader { scope, parameters: BTreeMap::new(), first_seen: BTreeMap::new(), routines: Vec::new() };
    descendants(root).into_iter().for_each(|node| reader.learn(node));
    reader.walk(root, "program", &mut RoutineProgress::default());
    reader.routines
}

impl<'a> RoutineReader<'a, '_> {
    fn learn(&mut self, node: Node) {
        if node.kind() == "identifier" {
            self.first_seen.entry(self.scope.text_of(node)).or_insert(node.start_byte());
        }
        if let Some(list) = node.child_by_field_name("parameters") {
            let name_of = |parameter: Node| match self.scope.field(parameter, "declarator") {
                "" => self.scope.text_of(parameter.named_child(0).unwrap_or(parameter)),
                in_c => in_c,
            };
            let names = children(list).into_iter().map(name_of).filter(|&name| name != "self").collect();
            self.parameters.insert(self.function_name(node), names);
        }
    }

    /// The name in a function's definition or declaration, in C or in Python.
    fn function_name(&self, function: Node) -> &'a str {
        let innermost = std::iter::successors(Some(function), |outer| outer.child_by_field_name("declarator")).last();
        let named = function.child_by_field_name("name").or(innermost).unwrap_or(function);
        self.scope.text_of(named).rsplit(':').next().unwrap_or_default()
    }

    fn walk(&mut self, node: Node, function: &str, progress: &mut RoutineProgress) {
        match node.kind() {
            "function_definition" => {
                let name = self.function_name(node);
                self.read_routine(node, name, (name.to_owned(), None));
            }
            "case_statement" if let Some(key) = self.constant(node.child_by_field_name("value")) => {
                self.read_routine(node, function, (key, Some(function.to_owned())));
            }
            "if_statement" | "elif_clause"
                if let Some((key, body)) = self.compared(node).zip(node.child_by_field_name("consequence")) =>
            {
                self.read_routine(body, function, (key, Some(function.to_owned())));
                let others: Vec<Node> = node.children_by_field_name("alternative", &mut node.walk()).collect();
                others.into_iter().for_each(|other| self.walk(other, function, progress));
            }
            "call_expression" | "call" => self.call(node, progress),
            // As in Python's `kit.servo[0].angle = 90`.
            "assignment"
                if let Some(left) = node.child_by_field_name("left")
                    && self.scope.field(left, "attribute") == "angle" =>
            {
                self.write(self.scope.field(left, "object"), node.child_by_field_name("right"), progress);
            }
            _ => children(node).into_iter().for_each(|child| self.walk(child, function, progress)),
        }
    }

    fn read_routine(&mut self, body: Node, function: &str, (key, within): (String, Option<String>)) {
        let mut progress = RoutineProgress::default();
        children(body).into_iter().for_each(|child| self.walk(child, function, &mut progress));
        self.keep_written_pose(&mut progress);
        if !progress.poses.is_empty() && self.routines.len() < MAX_ARRAYS {
            self.routines.push(Routine { key, within, poses: progress.poses });
        }
    }

    fn constant(&mut self, node: Option<Node>) -> Option<String> {
        self.scope.item(node?).value.word()
    }

    /// The constant in a condition such as `cell == 3`.
    fn compared(&mut self, branch: Node) -> Option<String> {
        let mut test = branch.child_by_field_name("condition")?;
        while let [inner] = children(test)[..] {
            test = inner;
        }
        let is_equality = ["operator", "operators"].iter().any(|field| self.scope.field(test, field) == "==");
        self.constant(if is_equality { children(test).last().copied() } else { None })
    }

    fn call(&mut self, call: Node, progress: &mut RoutineProgress) {
        let ((servo, method), arguments) = (servo_and_method(call, self.scope), arguments_of(call));
        let whole_name = self.scope.field(call, "function").to_lowercase();
        let has_any = |words: &[&str]| words.iter().any(|word| whole_name.contains(word));
        let is_own = self.parameters.contains_key(method) && !has_any(&SHOWING);
        match (method, &arguments[..]) {
            (_, [value, ..]) if WRITING.contains(&method) && is_servo(servo) && arguments.len() <= FEWEST_VALUES => {
                self.write(servo, Some(*value), progress);
            }
            ("setPWM" | "set_pwm", [channel, _, value]) => {
                self.write(self.scope.text_of(*channel), Some(*value), progress);
            }
            _ if (is_own || has_any(&MOVING))
                && let Some(pose) = self.pose_given(method, call) =>
            {
                progress.poses.extend((progress.poses.len() < MOST_POSES).then_some(pose));
            }
            // A function such as `moveBase(80)` or `moveServo(base, 80)` returns once its servo has arrived.
            (_, [value]) if words_of(method).iter().any(|word| word.len() > 1 && Joint::called(word).is_some()) => {
                self.write(method, Some(*value), progress);
                self.keep_written_pose(progress);
            }
            (_, [channel, _, ..]) if has_any(&MOVING) => {
                let names = self.parameters.get(method).into_iter().flatten();
                let goal =
                    names.map(|name| words_of(name)).position(|words| words.first().is_some_and(|word| is_goal(word)));
                self.write(self.scope.text_of(*channel), arguments.get(goal.unwrap_or(1)).copied(), progress);
                self.keep_written_pose(progress);
            }
            // A wait, or a call that works the tool, lets the servos arrive.
            _ => self.keep_written_pose(progress),
        }
    }

    /// The numbers of a call that moves all joints, whether they are its arguments or a list among them.
    fn pose_given(&mut self, method: &str, call: Node) -> Option<Item> {
        let arguments = self.scope.item(call.child_by_field_name("arguments")?);
        let list = arguments.value.parts().into_iter().find(|part| part.value.is_compound());
        let mut numbers = list.unwrap_or(&arguments).value.clone();
        // A speed or a time in a variable may follow the joints' numbers.
        if let Value::List(items) = &mut numbers {
            items.truncate(items.iter().take_while(|item| item.value.number().is_some()).count());
        }
        let are_numbers = numbers.parts().iter().all(|part| part.value.number().is_some());
        if !are_numbers || numbers.parts().len() < FEWEST_VALUES {
            return None;
        }
        let value = match (numbers, self.parameters.get(method)) {
            (Value::List(items), Some(names)) if list.is_none() && names.len() >= items.len() => {
                Value::Record(names.iter().map(|&name| name.to_owned()).zip(items).collect())
            }
            (numbers, _) => numbers,
        };
        Some(Item { line: line_of(call), value })
    }

    fn write(&mut self, servo: &str, value: Option<Node>, progress: &mut RoutineProgress) {
        if words_of(servo).iter().any(|word| word.len() > 1 && is_gripper(word)) {
            return self.keep_written_pose(progress);
        }
        progress.has_moved = true;
        let number = value.map(|value| self.scope.item(value)).filter(|item| item.value.number().is_some());
        match number {
            Some(number) if progress.servos.len() < MOST_POSES => _ = progress.servos.insert(servo.to_owned(), number),
            _ => _ = progress.servos.remove(servo),
        }
    }

    /// Keeps the pose that the writes to single servos have come to.
    fn keep_written_pose(&self, progress: &mut RoutineProgress) {
        if !std::mem::take(&mut progress.has_moved) {
            return;
        }
        let mut servos: Vec<(String, Item)> = progress.servos.clone().into_iter().collect();
        servos.sort_by_key(|(name, _)| self.first_seen.get(name.as_str()));
        let line = servos.iter().map(|(_, item)| item.line).min().unwrap_or_default();
        if servos.len() >= FEWEST_VALUES && progress.poses.len() < MOST_POSES {
            progress.poses.push(Item { line, value: Value::Record(servos) });
        }
    }
}

/// Whether a parameter that begins with this word is where a servo goes, as in `sweep(servo, from, to)`.
fn is_goal(word: &str) -> bool {
    ["to", "target", "end", "final"].iter().any(|known| known.eq_ignore_ascii_case(word))
}
