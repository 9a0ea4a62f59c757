//! How far one built robot may be from the next, and the robots that lie within that.

use std::ops::RangeInclusive;

use super::{KeyChange, Scene, declared};
use crate::base::{
    document::{Document, InputError, section},
    units::{AxisAmount, DegPerKgCm, LitresPerMin, Micros, Mm, Ratio},
};

section! {
    /// A trial draws each of these flaws evenly from this far on either side of its value.
    #[derive(Copy)]
    pub struct Tolerances in "tolerances" {
        backlash: AxisAmount = AxisAmount(0.0) => never_blamed();
        dead_band: Micros = Micros(0.0) => needs(&["arm", "urdf"]).never_blamed();
        sag: DegPerKgCm = DegPerKgCm(0.0) => needs(&["arm", "urdf"]).never_blamed();
        supply: Ratio = Ratio(0.0) => never_blamed();
        friction: Ratio = Ratio(0.0) => never_blamed();
        leak: LitresPerMin = LitresPerMin(0.0) => never_blamed();
        pull: Ratio = Ratio(0.0) => needs(&["gantry"]).never_blamed();
        gap: Mm = Mm(0.0) => needs(&["gantry"]).never_blamed();
        /// A piece can only be put further off its slot, so this one is drawn only upwards.
        placement: Mm = Mm(0.0) => never_blamed();
    }
}

/// One flaw that varies.
struct TolerancedFlaw<'a> {
    name: &'static str,
    unit: &'static str,
    value: &'a mut f64,
    spread: f64,
    /// The flaw's value in a perfect robot.
    ideal: f64,
    /// The values that the physics takes.
    range: RangeInclusive<f64>,
}

impl<'a> TolerancedFlaw<'a> {
    fn new(name: &'static str, value: &'a mut f64, spread: f64, ideal: f64) -> Self {
        let key = declared(&format!("flaws.{name}"));
        let range = key.and_then(|key| key.range.clone()).unwrap_or(ideal..=ideal);
        Self { name, unit: key.map_or("", |key| key.unit), value, spread, ideal, range }
    }
}

impl Scene {
    /// The flaws of this robot's own parts. A seed draws a share for each, in this order.
    fn variables(&mut self) -> Vec<TolerancedFlaw<'_>> {
        let has_servo_joints = self.has_servo_joints();
        let Self { flaws, tolerances, tool, mechanism, .. } = self;
        let backlash = TolerancedFlaw::new("backlash", &mut flaws.backlash.0, tolerances.backlash.0, 0.0);
        let mut all = vec![TolerancedFlaw { unit: mechanism.unit(), ..backlash }];
        if has_servo_joints {
            all.push(TolerancedFlaw::new("dead_band", &mut flaws.dead_band.0, tolerances.dead_band.0, 0.0));
            all.push(TolerancedFlaw::new("sag", &mut flaws.sag.0, tolerances.sag.0, 0.0));
        }
        all.push(TolerancedFlaw::new("supply", &mut flaws.supply.0, tolerances.supply.0, 1.0));
        all.push(TolerancedFlaw::new("friction", &mut flaws.friction.0, tolerances.friction.0, 1.0));
        if tool.cup().is_some() || tolerances.leak.0 != 0.0 {
            all.push(TolerancedFlaw::new("leak", &mut flaws.leak.0, tolerances.leak.0, 0.0));
        }
        if let Some(magnet) = tool.magnet_below() {
            all.push(TolerancedFlaw::new("pull", &mut flaws.pull.0, tolerances.pull.0, 1.0));
            let gap = TolerancedFlaw::new("gap", &mut flaws.gap.0, tolerances.gap.0, 0.0);
            all.push(TolerancedFlaw { range: -magnet.spec.gap.0..=*gap.range.end(), ..gap });
        }
        all.push(TolerancedFlaw::new("placement", &mut flaws.placement.0, tolerances.placement.0, 0.0));
        all
    }

    /// The names of the flaws that can vary, each with its value here and its unit.
    pub fn varying_flaws(&self) -> Vec<(&'static str, f64, &'static str)> {
        self.clone().variables().iter().map(|flaw| (flaw.name, *flaw.value, flaw.unit)).collect()
    }

    pub fn has_tolerances(&self) -> bool {
        self.clone().variables().iter().any(|flaw| flaw.spread > 0.0)
    }

    /// The robot with each flaw at its share, from -1 to 1, of its tolerance.
    pub fn varied(&self, shares: &[f64]) -> Self {
        let mut scene = self.clone();
        for (flaw, &share) in scene.variables().into_iter().zip(shares) {
            let share = if flaw.name == "placement" { (share + 1.0) / 2.0 } else { share };
            *flaw.value = (*flaw.value + share * flaw.spread).clamp(*flaw.range.start(), *flaw.range.end());
        }
        scene
    }

    /// The robot whose grip is weakest, at twice its tolerances.
    pub fn weakened(&self) -> Self {
        let share = |&(name, ..): &(&str, f64, &str)| match name {
            "supply" | "pull" | "placement" => -2.0,
            "leak" | "gap" => 2.0,
            _ => 0.0,
        };
        self.varied(&self.varying_flaws().iter().map(share).collect::<Vec<_>>())
    }

    /// Each flaw that can vary, as it is here and as it is in a perfect robot.
    pub fn flaws_and_ideals(&self) -> Vec<(KeyChange, KeyChange)> {
        let both = |flaw: &TolerancedFlaw| {
            let key = format!("flaws.{}", flaw.name);
            (KeyChange::new(&key, *flaw.value), KeyChange::new(&key, flaw.ideal))
        };
        self.clone().variables().iter().map(both).collect()
    }

    pub(super) fn validate_tolerances(&self, file: &Document) -> Result<(), InputError> {
        file.check_keys(&Tolerances::keys())?;
        for TolerancedFlaw { name, value, spread, range, .. } in self.clone().variables() {
            file.within(&format!("flaws.{name}"), Ratio(*value), range.clone())?;
            file.within(&format!("tolerances.{name}"), Ratio(spread), 0.0..=range.end() - range.start())?;
        }
        Ok(())
    }
}
