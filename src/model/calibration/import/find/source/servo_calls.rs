//! What a program does to a number on its way to a servo.

use std::collections::BTreeMap;

use tree_sitter::Node;

use super::{Value, children, expression::Scope, line_of};
use crate::{
    base::units::{Deg, Hertz, Megahertz},
    model::PulseScale,
};

/// The largest count of a PCA9685 that a servo can take, at any frequency in use. A larger number is microseconds.
const MOST_COUNTS: f64 = 1000.0;
/// A `map` to a smaller number than this is for a display or an LED, and not for a servo.
const LEAST_COUNTS: f64 = 50.0;
/// No sketch treats its servos in more different ways than this.
const MOST_NOTED: usize = 200;

/// The pulses that a program gives a servo at the two ends of its travel.
#[derive(Clone, Debug, PartialEq)]
pub struct PulseRange {
    pub line: usize,
    /// The servo's variable, or empty if the range is for all.
    pub servo: String,
    pub pin: Option<f64>,
    /// None if they are worked out only as the program runs.
    pub ends: Option<[f64; 2]>,
    pub travel: Deg,
    /// A `map` works the pulse out, so what `attach` says only limits it.
    pub is_mapped: bool,
    pub is_in_counts: bool,
}

/// A value that is written to a servo and is no constant.
#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    pub line: usize,
    /// The servo's variable, or empty if the write is for all.
    pub servo: String,
    pub is_reversed: bool,
    /// What is added: one number, or one for each servo if it comes from an array.
    pub trims: Vec<f64>,
    /// The place in a table's row that the value is taken from, as 2 is in `cells[n][2]`.
    pub place: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct ServoCalls {
    /// The line that sets a PCA9685's frequency, and to what if that can be told.
    pub frequency: Option<(usize, Option<Hertz>)>,
    /// The clock that the program takes its PCA9685 to have.
    pub clock: Option<Megahertz>,
    pub ranges: Vec<PulseRange>,
    pub writes: Vec<Write>,
    /// The servos whose travel the program states by itself.
    pub travels: BTreeMap<String, Deg>,
}

impl Write {
    pub fn is_plain(&self) -> bool {
        !self.is_reversed && self.trims.iter().all(|&trim| trim == 0.0)
    }

    fn plus(mut self, more: &[f64], sign: f64) -> Self {
        let pairs = self.trims.iter().cycle().zip(more.iter().cycle()).take(self.trims.len().max(more.len()));
        self.trims = pairs.map(|(trim, more)| trim + sign * more).collect();
        self
    }

    fn negated(self) -> Self {
        Self { is_reversed: !self.is_reversed, trims: self.trims.iter().map(|trim| -trim).collect(), ..self }
    }
}

/// The object that a call is made on, and the method's name.
pub(super) fn servo_and_method<'a>(call: Node, scope: &Scope<'a>) -> (&'a str, &'a str) {
    let function = scope.field(call, "function");
    let (servo, method) = function.rsplit_once(['.', '>']).unwrap_or(("", function));
    (servo.trim_end_matches('-'), method)
}

pub(super) fn arguments_of(call: Node<'_>) -> Vec<Node<'_>> {
    call.child_by_field_name("arguments").map(children).unwrap_or_default()
}

fn number_at(arguments: &[Node], index: usize, scope: &mut Scope) -> Option<f64> {
    scope.item(*arguments.get(index)?).value.number()
}

impl ServoCalls {
    pub(super) fn note_call(&mut self, call: Node, scope: &mut Scope) {
        let ((servo, method), arguments, line) = (servo_and_method(call, scope), arguments_of(call), line_of(call));
        let mut number = |index: usize| number_at(&arguments, index, scope);
        match (method, arguments.len()) {
            ("setPWMFreq" | "set_pwm_freq", _) => self.frequency = Some((line, number(0).map(Hertz))),
            // As in the Raspberry Pi's `GPIO.PWM(pin, 50)`.
            ("PWM", 2) => self.frequency = Some((line, number(1).map(Hertz))),
            ("setOscillatorFrequency", _) => self.clock = number(0).map(|hertz| Megahertz(hertz / 1e6)),
            ("attach", 1 | 3) | ("set_pulse_width_range", 2) if self.ranges.len() < MOST_NOTED => {
                let (pin, first) = if method == "attach" { (number(0), 1) } else { (None, 0) };
                let PulseScale { pulses: (least, most), travel } = PulseScale::ARDUINO;
                let stated = number(first).zip(number(first + 1)).map(<[f64; 2]>::from);
                let ends = if arguments.len() == 1 { Some([least.0, most.0]) } else { stated };
                let servo = servo.to_owned();
                self.ranges.push(PulseRange { line, servo, pin, ends, travel, is_mapped: false, is_in_counts: false });
            }
            ("map", 5) if self.ranges.len() < MOST_NOTED => self.note_map(call, &arguments, scope),
            ("write" | "writeMicroseconds" | "slowmove", 1..) if is_servo(servo) => {
                self.note_write(servo, arguments[0], scope);
            }
            _ => {}
        }
    }

    /// As in Python's `kit.servo[0].angle = 90`.
    pub(super) fn note_attribute(&mut self, attribute: Node, value: Node, scope: &mut Scope) {
        let servo = scope.field(attribute, "object");
        match scope.field(attribute, "attribute") {
            "frequency" => self.frequency = Some((line_of(value), scope.item(value).value.number().map(Hertz))),
            "angle" if servo != "self" => self.note_write(servo, value, scope),
            "actuation_range"
                if let Some(travel) = scope.item(value).value.number().filter(|&travel| travel >= 1.0) =>
            {
                self.travels.insert(servo.to_owned(), Deg(travel));
            }
            _ => {}
        }
    }

    /// A `map` from degrees to pulses.
    fn note_map(&mut self, call: Node, arguments: &[Node], scope: &mut Scope) {
        let [from, travel, least, most] = [1, 2, 3, 4].map(|index| number_at(arguments, index, scope));
        let Some(travel) = travel.filter(|travel| from == Some(0.0) && [180.0, 270.0, 360.0].contains(travel)) else {
            return;
        };
        let ends = least.zip(most).map(<[f64; 2]>::from);
        if ends.is_some_and(|[one, other]| one.min(other) < LEAST_COUNTS || one.max(other) <= 360.0) {
            return;
        }
        let outer = call.parent().and_then(|list| list.parent()).filter(|outer| outer.kind().starts_with("call"));
        let writer =
            outer.map(|outer| servo_and_method(outer, scope)).filter(|(_, method)| method.starts_with("write"));
        let servo = writer.map_or("", |(servo, _)| servo);
        self.ranges.push(PulseRange {
            line: line_of(call),
            servo: servo.to_owned(),
            pin: None,
            ends,
            travel: Deg(travel),
            is_mapped: true,
            is_in_counts: ends.is_some_and(|[one, other]| one.max(other) <= MOST_COUNTS),
        });
        self.note_write(servo, arguments[0], scope);
    }

    fn note_write(&mut self, servo: &str, value: Node, scope: &mut Scope) {
        let Some(write) = read_write(value, scope) else { return };
        let write = Write { servo: servo.to_owned(), ..write };
        let is_known = self.writes.iter().any(|known| *known == Write { line: known.line, ..write.clone() });
        if !is_known && self.writes.len() < MOST_NOTED {
            self.writes.push(write);
        }
    }
}

/// Serial ports, buses, files and displays have a `write` too.
pub(super) fn is_servo(name: &str) -> bool {
    let name = name.rsplit('.').next().unwrap_or_default().to_lowercase();
    let is_other = ["", "wire", "lcd", "eeprom", "f", "file", "ser", "arduino", "port"].contains(&name.as_str());
    !is_other && !name.contains("serial")
}

/// None for a constant, and for a sum of two values that vary, which is a step on the way.
fn read_write(value: Node, scope: &mut Scope) -> Option<Write> {
    if scope.item(value).value.number().is_some() {
        return None;
    }
    let arguments = arguments_of(value);
    match (value.kind(), scope.field(value, "function"), scope.field(value, "operator")) {
        ("parenthesized_expression", ..) => read_write(*children(value).first()?, scope),
        ("cast_expression", ..) => read_write(value.child_by_field_name("value")?, scope),
        (_, "constrain" | "round" | "int", _) => read_write(*arguments.first()?, scope),
        (_, "map", _) => match [1, 2, 3, 4].map(|index| number_at(&arguments, index, scope)) {
            [Some(0.0), Some(end), Some(start), Some(0.0)] if end == start => {
                Some(read_write(arguments[0], scope)?.negated().plus(&[end], 1.0))
            }
            _ => None,
        },
        (_, _, operator @ ("+" | "-")) => {
            let left = value.child_by_field_name("left")?;
            let right = value.child_by_field_name("right")?;
            if let Some(more) = constants(right, scope) {
                return Some(read_write(left, scope)?.plus(&more, if operator == "-" { -1.0 } else { 1.0 }));
            }
            let first = constants(left, scope)?;
            let write = read_write(right, scope)?;
            Some(if operator == "-" { write.negated() } else { write }.plus(&first, 1.0))
        }
        _ => {
            let place = index_of(value, scope).map(|index| index as usize);
            Some(Write { line: line_of(value), servo: String::new(), is_reversed: false, trims: vec![0.0], place })
        }
    }
}

/// The constant in the last brackets of a subscript.
fn index_of(node: Node, scope: &mut Scope) -> Option<f64> {
    let in_c = node.child_by_field_name("indices").and_then(|list| children(list).first().copied());
    scope.item(in_c.or(node.child_by_field_name("subscript"))?).value.number()
}

/// A constant, or the numbers of an array of trims that holds one for each servo.
fn constants(node: Node, scope: &mut Scope) -> Option<Vec<f64>> {
    if let Some(number) = scope.item(node).value.number() {
        return Some(vec![number]);
    }
    let array = node.child_by_field_name("argument").or(node.child_by_field_name("value"))?;
    let name = scope.text_of(array).to_lowercase();
    let is_trim = ["trim", "offset", "cal", "corr", "adj"].iter().any(|word| name.contains(word));
    if !node.kind().starts_with("subscript") || !is_trim {
        return None;
    }
    let Value::List(items) = scope.item(array).value else { return None };
    let numbers: Vec<f64> = items.iter().take(MOST_NOTED).map(|item| item.value.number()).collect::<Option<_>>()?;
    match index_of(node, scope) {
        Some(index) => Some(vec![*numbers.get(index as usize)?]),
        None => Some(numbers).filter(|numbers| !numbers.is_empty()),
    }
}
