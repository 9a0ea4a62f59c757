//! An emergency stop at any moment of a transfer, and going on from it.

use super::*;
use crate::{
    control::command::Command,
    device::StopButton,
    games::{chess::Stock, tictactoe::start_layout},
    run::Answer,
    session::Setup,
};

/// Presses the button once, at a set time.
#[derive(Default)]
struct Nervous {
    button: StopButton,
    at: Option<Seconds>,
    stops: usize,
    requests: Vec<String>,
    sent: Vec<Command>,
}

impl Observer for Nervous {
    fn notice(&mut self, event: Event) {
        match event {
            Event::Ticked(tick) if self.at.take_if(|at| tick.snapshot.time >= *at).is_some() => self.button.press(),
            Event::Planned(program) => self.sent.extend(program.iter().map(|step| step.command)),
            _ => {}
        }
    }

    fn answer(&mut self, question: Question) -> Result<Answer, RunError> {
        match question {
            Question::GoOn(_) => self.stops += 1,
            Question::SimulatedHand(request) => self.requests.push(request.to_owned()),
            _ => panic!("a simulation asks nothing else"),
        }
        Ok(Answer::Yes)
    }
}

#[test]
fn a_simulation_goes_on_from_a_stop_without_looking_where_its_piece_really_is() {
    let chess = Stock::of(&cozy_chess::Board::default()).layout();
    for (scene, flaw, layout, from, to, at) in [
        ("tictactoe", "vacuum.pump_vacuum=0", start_layout(), "X2", "4", 2.5),
        ("chess-grbl", "flaws.pull=0.1", chess, "a2", "a6", 2.5),
    ] {
        let sent = |overrides: &[&str]| {
            let button = StopButton::default();
            let transfer = Transfer { from: Slot::new(from), to: Slot::new(to) };
            let mut executor = Setup::built_in(scene, overrides).simulate_with(&layout, button.clone());
            let mut observer = Nervous { button, at: Some(Seconds(at)), ..Nervous::default() };
            executor.perform(&[Job::Carry(transfer, layout.clone())], &mut observer).unwrap();
            assert_eq!((observer.stops, executor.faults().is_empty()), (1, overrides.is_empty()), "{scene}");
            observer.sent
        };
        assert_eq!(sent(&[flaw]), sent(&[]), "{scene}");
    }
}

#[test]
fn a_stop_keeps_the_faults_that_came_before_it() {
    let jobs = [Job::Carry(Transfer { from: Slot::new("X2"), to: Slot::new("4") }, start_layout())];
    let setup = Setup::built_in("tictactoe", &["motion.order=simultaneous"]);
    let mut whole = setup.simulate(&start_layout());
    whole.perform(&jobs, &mut Unobserved).unwrap();
    let first = &whole.faults()[0];
    let end = whole.seen_by_onlooker().snapshot().time;

    let button = StopButton::default();
    let mut executor = setup.simulate_with(&start_layout(), button.clone());
    let mut observer = Nervous { button, at: Some(end - Seconds(0.01)), ..Nervous::default() };
    executor.perform(&jobs, &mut observer).unwrap();
    assert!(observer.stops == 1 && executor.faults().contains(first), "{:?}", executor.faults());
}

#[test]
fn a_transfer_goes_on_from_a_stop_at_any_moment() {
    let chess = Stock::of(&cozy_chess::Board::default()).layout();
    for (scene, layout, from, to) in [("tictactoe", start_layout(), "X2", "4"), ("chess", chess, "g1", "f3")] {
        for tenths in (1..48).step_by(2) {
            let button = StopButton::default();
            let transfer = Transfer { from: Slot::new(from), to: Slot::new(to) };
            let mut executor = Setup::built_in(scene, &[]).simulate_with(&layout, button.clone());
            let mut observer = Nervous { button, at: Some(Seconds(f64::from(tenths) / 10.0)), ..Nervous::default() };
            executor.perform(&[Job::Carry(transfer.clone(), layout.clone()), Job::Park], &mut observer).unwrap();
            let outcome = (
                observer.stops,
                observer.requests.len(),
                executor.faults(),
                executor.seen_by_onlooker().piece_on(&transfer.to).is_some(),
            );
            assert_eq!(outcome, (1, 0, &[][..], true), "{scene}, stopped at {tenths} tenths");
        }
    }
}

#[test]
fn a_plotter_that_is_stopped_at_any_moment_keeps_its_piece_and_goes_on() {
    let chess = Stock::of(&cozy_chess::Board::default()).layout();
    let with_a_valve = &["wiring.valve=A4", "grbl=()"][..];
    for (scene, overrides, layout, from, to) in
        [("chess-plotter", &[][..], chess, "g1", "f3"), ("tictactoe-plotter", with_a_valve, start_layout(), "X2", "4")]
    {
        let setup = Setup::built_in(scene, overrides);
        let transfer = Transfer { from: Slot::new(from), to: Slot::new(to) };
        let jobs = [Job::Carry(transfer.clone(), layout.clone()), Job::Park];
        let mut unbroken = setup.simulate(&layout);
        unbroken.perform(&jobs, &mut Unobserved).unwrap();
        for share in 1..40 {
            let button = StopButton::default();
            let at = unbroken.now() * (f64::from(share) / 41.0);
            let mut executor = setup.simulate_with(&layout, button.clone());
            let mut observer = Nervous { button, at: Some(at), ..Nervous::default() };
            executor.perform(&jobs, &mut observer).unwrap();
            let has_arrived = executor.seen_by_onlooker().piece_on(&transfer.to).is_some();
            // A dead stop from full speed loses steps, which is why the plotter homes before it goes on.
            let faults: Vec<_> = executor.faults().iter().filter(|fault| fault.kind != FaultKind::LostSteps).collect();
            let outcome = (observer.stops, observer.requests.len(), faults, has_arrived);
            assert_eq!(outcome, (1, 0, Vec::new(), true), "{scene}, stopped at {at}");
        }
    }
}
