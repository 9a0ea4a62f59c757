//! What is typed to `emulate`, as gestures of the hand beside the virtual robot.

use crate::{
    base::units::MmPerS,
    control::command::Keys,
    games::{Game, PieceKind, Slot},
    sim::hand::Gesture,
};

const FASTEST_FLICK: f64 = 2000.0;

pub fn parse(line: &str, game: Game) -> Result<Gesture, String> {
    let key = |legend: &str| legend.parse().ok().and_then(Keys::with_legend).ok_or("the keys are 0 to 9, * and #");
    Ok(match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["key", legend] => Gesture::Press(key(legend)?),
        ["hold", legend] => Gesture::Hold(key(legend)?),
        ["clock"] => Gesture::PressClock,
        ["release"] => Gesture::Release,
        ["lift", from] => Gesture::Lift(Slot::new(from)),
        ["move", from, to] => Gesture::Move(Slot::new(from), Slot::new(to)),
        ["put", to] => Gesture::Put(Slot::new(to)),
        ["remove", from] => Gesture::Remove(Slot::new(from)),
        ["swap", slot, letter] => {
            let kind = PieceKind::named(letter).ok_or_else(|| format!("{game} has no piece `{letter}`"))?;
            Gesture::Swap(Slot::new(slot), kind)
        }
        ["flick", slot, speed] => {
            let speed = speed.parse().ok().filter(|speed: &f64| speed.abs() <= FASTEST_FLICK);
            let speed = speed.ok_or(format!("the speed is a number of mm/s up to {FASTEST_FLICK}"))?;
            Gesture::Flick(Slot::new(slot), MmPerS(speed))
        }
        _ => return Err("there is no such line".to_owned()),
    })
}
