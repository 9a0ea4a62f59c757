//! `boardtwin emulate`.

use std::time::{Duration, Instant};

use serde_json::json;

use super::{
    Outcome,
    args::{EmulateArgs, only_for},
    output::{print, tell},
    terminal::{Keyboard, Typed, ctrl_c},
};
use crate::{
    command::Keys,
    device::{
        Brain, ModelBrain,
        chip::Chip,
        emulator::{Emulator, Mischief},
    },
    games::{
        Game, PieceKind, Slot,
        chess::{Stock, notation::parse_fen},
    },
    plant::{Pins, Plant, TICK},
    referee::RunError,
    units::{Mm, MmPerS, Point, Seconds},
};

const HELP: &str = "Type: key K, hold K, release, move FROM TO, lift SLOT, remove SLOT, put SLOT, swap SLOT LETTER, flick SLOT SPEED, reboot, where, quit.";
/// How long a key is down, and a hand takes between two things.
const GESTURE: Seconds = Seconds(0.2);
/// Ticks between two looks at the link.
const BURST: u32 = 10;

/// A person beside the virtual robot.
#[derive(Default)]
struct Bystander {
    holding: Option<usize>,
    /// The second half of a gesture, and when it is due.
    next: Option<(Seconds, String)>,
}

pub fn run(args: &EmulateArgs) -> Result<Outcome, RunError> {
    let setup = args.chip.setup(&args.robot)?;
    only_for(&[Game::Chess], setup.scene.game(), "--fen", args.fen.is_some())?;
    let start = args.fen.as_deref().map(parse_fen).transpose()?;
    let layout = start.map_or_else(|| setup.scene.game().start_layout(), |board| Stock::of(&board).layout());
    let mischief = Mischief {
        loss: args.loss,
        corruption: args.corruption,
        delay: args.delay,
        reboots: args.reboots,
        seed: args.robot.seed(),
    };
    let (stop, mut keyboard, mut bystander) = (ctrl_c(), Keyboard::default(), Bystander::default());
    let brain: Box<dyn Brain> = match &setup.firmware {
        Some(firmware) => Box::new(Chip::start(firmware, &setup.scene, setup.at_rest())?),
        None => Box::new(ModelBrain::new(&setup.scene, setup.at_rest())),
    };
    let plant = Plant::new(&setup.scene, &layout, Pins::from(setup.at_rest()));
    let mut emulator = Emulator::start(plant, brain, &args.link, mischief)?;
    emulator.has_own_clock = setup.firmware.is_some();
    tell(format_args!(
        "The virtual {} is on {}, seed {}. {HELP}",
        setup.scene.robot(),
        args.link.display(),
        mischief.seed
    ));

    let (mut owed, mut last) = (0.0, Instant::now());
    while !stop.is_pressed() {
        let now = emulator.plant.snapshot().time;
        let line = match bystander.next.take_if(|(due, _)| now >= *due) {
            Some((_, line)) => Typed::Line(line),
            None if bystander.next.is_some() => Typed::Nothing,
            None => keyboard.poll(Duration::ZERO),
        };
        match line {
            Typed::Line(line) if line == "quit" => break,
            Typed::Line(line) if bystander.act(&line, &mut emulator).is_none() => {
                tell(format_args!("Cannot do `{line}`. {HELP}"))
            }
            _ => {}
        }
        // Time that could not be kept up with is let go.
        owed = (owed + std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64() * args.speed)
            .min(0.1 * args.speed.max(1.0));
        emulator.exchange(owed < TICK.0 || emulator.is_ahead_of_host());
        for _ in 0..BURST {
            if owed >= TICK.0 && !emulator.is_ahead_of_host() {
                emulator.tick()?;
                owed -= TICK.0;
            }
        }
        emulator.log.drain(..).filter(|_| args.verbose).for_each(tell);
    }
    print(whereabouts(&emulator));
    Ok(Outcome::Fine)
}

/// The virtual robot's truth: which piece stands on which slot, and what is switched on.
fn whereabouts(emulator: &Emulator) -> serde_json::Value {
    let (plant, outputs) = (&emulator.plant, emulator.brain.outputs());
    let letter =
        |slot: &Slot| Some((slot.to_string(), json!(plant.snapshot().pieces[plant.piece_on(slot)?].kind.name())));
    let pieces: serde_json::Map<_, _> = plant.slots().keys().filter_map(letter).collect();
    let places: Vec<_> = plant.snapshot().pieces.iter().map(|piece| piece.base.0.to_array()).collect();
    json!({ "pieces": pieces, "places_mm": places, "pump": outputs.pump, "magnet": outputs.magnet, "sim_seconds": plant.snapshot().time })
}

impl Bystander {
    /// None if the line asks for nothing that can be done.
    fn act(&mut self, line: &str, emulator: &mut Emulator) -> Option<()> {
        let plant = &mut emulator.plant;
        let (due, mut then) = (plant.snapshot().time + GESTURE, "");
        let put_there;
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [] => return Some(()),
            [verb @ ("key" | "hold"), legend] => {
                plant.keys_held = 1 << Keys::with_legend(legend.parse().ok()?)?;
                then = if verb == "key" { "release" } else { "" };
            }
            ["release"] => plant.keys_held = 0,
            ["lift", from] | ["move", from, _] if self.holding.is_none() => {
                let piece = plant.piece_on(&Slot::new(from))?;
                plant.move_by_hand(piece, plant.snapshot().pieces[piece].base.raised(Mm(40.0)), true);
                self.holding = Some(piece);
                put_there = line.split_whitespace().nth(2).map(|to| format!("put {to}"));
                then = put_there.as_deref().unwrap_or_default();
            }
            ["remove", from] => {
                let piece = plant.piece_on(&Slot::new(from))?;
                plant.move_by_hand(piece, plant.snapshot().pieces[piece].base.raised(Mm(1000.0)), true);
            }
            ["put", to] => {
                let centre: Point =
                    *plant.slots().get(&Slot::new(to)).filter(|_| plant.piece_on(&Slot::new(to)).is_none())?;
                plant.move_by_hand(self.holding.take()?, centre, false);
            }
            ["swap", slot, letter] => plant.swap_by_hand(&Slot::new(slot), PieceKind::named(letter)?),
            ["flick", slot, speed] => {
                let speed = speed.parse().ok().filter(|speed| (-2000.0..=2000.0).contains(speed))?;
                plant.flick(plant.piece_on(&Slot::new(slot))?, MmPerS(speed))
            }
            ["reboot"] => emulator.reboot(),
            ["where"] => print(whereabouts(emulator)),
            _ => return None,
        }
        self.next = Some((due, then.to_owned()));
        Some(())
    }
}
