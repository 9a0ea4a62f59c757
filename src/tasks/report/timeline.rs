//! The mechanism and the tool through one transfer, with contact shaded.

use glam::DVec2;
use maud::{Markup, html};

use super::top_view::points;
use crate::{
    base::units::Seconds,
    games::Transfer,
    run::{Event, Fault, Observer, RunError, Verdict},
    session::{Exercise, Setup},
    sim::plant::{Signal, Snapshot},
};

const SAMPLE_TIME: Seconds = Seconds(0.009);
const LEFT: f64 = 130.0;
const WIDTH: f64 = 860.0;
const LANE: f64 = 78.0;

struct TimelineSample {
    time: Seconds,
    signals: Vec<Signal>,
    is_touching: bool,
}

/// Keeps the samples of the worst making of one transfer.
struct TimelineRecorder<'a> {
    wanted: &'a Transfer,
    samples: Vec<TimelineSample>,
    kept: Option<(f64, Vec<TimelineSample>, Vec<Fault>)>,
}

impl Observer for TimelineRecorder<'_> {
    fn notice(&mut self, event: Event) {
        match event {
            Event::Ticked(tick) => self.sample(tick.snapshot),
            Event::Judged(verdict) => self.keep_if_worst(verdict),
            _ => {}
        }
    }
}

impl TimelineRecorder<'_> {
    fn sample(&mut self, Snapshot { time, machine, .. }: &Snapshot) {
        if self.samples.last().is_none_or(|last| *time - last.time > SAMPLE_TIME) {
            let mut signals = machine.channels();
            signals.push(machine.grip());
            self.samples.push(TimelineSample { time: *time, signals, is_touching: machine.tool.is_in_contact() });
        }
    }

    fn keep_if_worst(&mut self, verdict: &Verdict) {
        let samples = std::mem::take(&mut self.samples);
        let is_blamed = verdict.faults.iter().any(|fault| fault.from == self.wanted.from && fault.to == self.wanted.to);
        let carried = verdict.carried.as_ref().filter(|(transfer, _)| transfer == self.wanted);
        let margin = if is_blamed { Some(0.0) } else { carried.map(|(_, margin)| margin.0) };
        if let Some(margin) =
            margin.filter(|&margin| !samples.is_empty() && self.kept.as_ref().is_none_or(|kept| margin < kept.0))
        {
            self.kept = Some((margin, samples, verdict.faults.clone()));
        }
    }
}

pub(super) fn of(setup: &Setup, transfer: &Transfer, exercise: &Exercise) -> Result<Markup, RunError> {
    let mut recorder = TimelineRecorder { wanted: transfer, samples: Vec::new(), kept: None };
    exercise.run(setup, &mut recorder)?;
    let Some((margin, samples, faults)) = recorder.kept else { return Ok(html! {}) };
    let start = samples[0].time.0;
    let end = samples[samples.len() - 1].time.0;
    let across = |time: Seconds| LEFT + WIDTH * (time.0 - start) / (end - start).max(0.01);
    let lanes = &samples[0].signals;
    let contact = setup.scene.tool.contact_in_words();
    let bottom = lanes.len() as f64 * LANE;
    Ok(html! {
        h2 { "The worst move: " (transfer) (format!(", with {:.0}% margin", margin * 100.0)) }
        svg.timeline viewBox=(format!("0 0 {} {}", LEFT + WIDTH + 10.0, bottom + 22.0)) {
            @for run in samples.chunk_by(|a, b| a.is_touching == b.is_touching).filter(|run| run[0].is_touching) {
                @let (from, to) = (across(run[0].time), across(run[run.len() - 1].time));
                rect.contact x=(format!("{from:.1}")) width=(format!("{:.1}", to - from + 1.0)) height=(bottom) {}
            }
            @for (lane, Signal { name, unit, .. }) in lanes.iter().enumerate() {
                @let values = || samples.iter().map(|sample| sample.signals[lane].value);
                @let (low, high, top) = (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max), lane as f64 * LANE);
                @let place = |sample: &TimelineSample| DVec2::new(across(sample.time), top + LANE - 8.0 - (LANE - 16.0) * (sample.signals[lane].value - low) / (high - low).max(1.0));
                text.figure y=(top + 34.0) { (name) }
                text y=(top + 52.0) { (format!("{low:.1} to {high:.1}{unit}")) }
                line.rule x2=(LEFT + WIDTH) y1=(top + LANE) y2=(top + LANE) {}
                polyline.trace points=(points(samples.iter().map(place))) {}
            }
            @for fault in faults.iter().filter(|fault| (start..=end).contains(&fault.at.0)) {
                line.fault x1=(across(fault.at)) x2=(across(fault.at)) y2=(bottom) {}
            }
            @for second in (start.ceil() as u32..=end as u32).step_by(1 + (end - start) as usize / 15) {
                text x=(across(Seconds(second.into())) - 8.0) y=(bottom + 16.0) { (second) " s" }
            }
        }
        p.note { "Shaded: " (contact) "." @for fault in &faults { (format!(" Red line at {:.2}: {}.", fault.at, fault.detail)) } }
    })
}
