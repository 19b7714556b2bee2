//! The window's part of the benchmarks: the time of whole frames, short of the graphics card.

use clap::ValueEnum;

use super::*;
use crate::Method;
use crate::session::{Action, Attention, Edit, Export, Group, Notice, StartChoice, Tab};

/// The program's allocator, since these times depend on it.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

impl Window {
    fn act(&mut self, action: impl Into<Action>) {
        self.command(Command::Act(action.into()));
    }

    /// Runs frames until the test holds.
    fn time_until(&mut self, start: Instant, test: impl Fn(&Self) -> bool) -> Duration {
        self.harness.step();
        while !test(self) {
            assert!(start.elapsed() < Duration::from_secs(7200), "the work never ended");
            // A real window draws when there is news, so frames must not take much from long work.
            std::thread::sleep((start.elapsed() / 50).clamp(Duration::from_millis(1), Duration::from_millis(100)));
            self.harness.step();
        }
        start.elapsed()
    }

    fn time_of(&mut self, action: impl Into<Action>, test: impl Fn(&Self) -> bool) -> Duration {
        let start = Instant::now();
        self.act(action);
        self.time_until(start, test)
    }

    /// The median frame, with a change before each.
    fn frame_time(&mut self, mut change: impl FnMut(&mut Self, f32)) -> Duration {
        let frame = |step: u8| {
            let start = Instant::now();
            change(self, f32::from(step) / 15.0);
            self.harness.step();
            start.elapsed()
        };
        let mut times: Vec<Duration> = (0..15).map(frame).collect();
        times.sort();
        times[7]
    }

    fn begin(&mut self, kind: &str, what: &str) {
        let path = self.folder.path().join(what);
        let attention = Attention::default();
        self.act(Action::Attend(attention.clone()));
        for id in self.choices().measures.clone() {
            self.act(Edit::Measure(crate::Measure::known(&id).id, false));
        }
        let objective = Method::from_str(what, true).ok().and_then(Method::objective);
        if let Some(objective) = objective {
            self.act(Edit::Objective(objective));
        }
        match kind {
            "score" => {
                for id in what.split(',') {
                    self.act(Edit::Measure(crate::Measure::known(id).id, true));
                }
            }
            "objective" => self.act(Edit::Measure("objective", true)),
            "chart" => self.act(Action::Attend(Attention {
                tab: crate::session::Tab::showing(Subject::from_str(what, true).unwrap()),
                ..attention
            })),
            "export" => {
                self.command(Command::Export(if what.ends_with("csv") { Export::Points } else { Export::Figure }, path))
            }
            "tune" => self.act(Action::Tune),
            "save" => self.command(Command::Save(path.join("work.tearline"))),
            "embed" => self.act(Action::Compute(if objective.is_some() {
                StartChoice::ScaledPca
            } else {
                StartChoice::OnlyPca
            })),
            _ => panic!("there is no work called {kind}"),
        }
    }

    /// The share of the points that have a value under the current settings.
    fn coloured(&self, id: &str) -> f64 {
        let Session { document, results, .. } = self.session();
        let share = |points: usize| points as f64 / document.points() as f64;
        results.reading(document.active(), id).map_or(0.0, |reading| reading.points_so_far().map_or(1.0, share))
    }

    /// How long the colours take to begin, to give a picture, and to be complete.
    fn time_colours(&mut self, start: Instant, what: &str, id: &str, line: &impl Fn(&str, Duration)) {
        for (least, points) in [(1e-9, "first values"), (0.05, "a twentieth of the points"), (1.0, "every point")] {
            line(&format!("{what}, {points}"), self.time_until(start, |window| window.coloured(id) >= least));
        }
    }

    fn is_drawn(&self) -> bool {
        self.app().workspace.session.is_some()
    }

    fn has_findings(&self) -> bool {
        self.session().results.findings().is_some()
    }

    /// A new window with the timed files and perplexity.
    fn timed() -> Self {
        let mut window = Self::launch(&timed_files());
        window.time_until(Instant::now(), Self::is_drawn);
        window.act(Edit::Perplexity(std::env::var("TEARLINE_TIMED_PERPLEXITY").unwrap().parse().ok()));
        window
    }

    /// Until the first answer for every point, which may be a quick one.
    fn time_quick(&mut self, start: Instant, what: &str) -> Duration {
        match what {
            "findings" => self.time_until(start, |window| window.has_findings() || !window.is_busy()),
            "gap" => {
                let across = self.session().document.active().to_array().column(0).to_owned();
                let middle = across.mean().unwrap();
                let (left, right) = (0..across.len() as u32).partition(|&point| across[point as usize] < middle);
                self.act(Action::Attend(Attention { tab: Some(Tab::Gaps), ..Attention::default() }));
                self.act(Edit::Compare([Some(Group::new("left", left)), Some(Group::new("right", right))]));
                self.time_until(start, |window| window.session().results.gap().is_some())
            }
            _ => self.time_until(start, |window| window.coloured("misplacement") == 1.0),
        }
    }
}

fn timed_files() -> Vec<PathBuf> {
    std::env::split_paths(&std::env::var_os("TEARLINE_TIMED_FILES").unwrap_or_default()).collect()
}

/// Each piece of work that `benches/wide.py` names, after the scores that the window opens with.
#[test]
#[ignore = "a benchmark: see benches/run.sh"]
fn wide() {
    let mut open: Option<Window> = None;
    for work in std::env::var("TEARLINE_TIMED_WORK").unwrap().lines() {
        let start = Instant::now();
        let (kind, what) = work.split_once(':').unwrap_or((work, ""));
        let time = match &mut open {
            _ if kind == "read" => Window::launch(&[what.into()]).time_until(start, Window::is_drawn),
            _ if kind == "quick" => Window::timed().time_quick(start, what),
            None => open.insert(Window::timed()).time_until(start, |window| !window.is_busy()),
            Some(window) => {
                window.begin(kind, what);
                window.time_until(start, |window| !window.is_busy())
            }
        };
        println!("\ntimed {work} {}", time.as_secs_f64());
        assert!(
            open.iter()
                .flat_map(|window| &window.app().workspace.notices)
                .all(|notice| matches!(notice, Notice::Done(_)))
        );
    }
}

#[test]
#[ignore = "a benchmark: see benches/run.sh"]
fn frames() {
    let files = timed_files();
    let mut window = Window::launch(&[]);
    let start = Instant::now();
    window.command(Command::OpenExample(&crate::load::EXAMPLES[3]));
    println!("| the digits, fully scored | {:.0?} |", window.time_until(start, |window| !window.is_busy()));
    for files in files.as_chunks::<3>().0 {
        let start = Instant::now();
        let mut window = Window::launch(files);
        let drawn = window.time_until(start, Window::is_drawn);
        let points = window.session().document.points();
        let line =
            |what: &str, time: Duration| println!("| {points} points: {what} | {:.1} ms |", time.as_secs_f64() * 1e3);
        line("points drawn", drawn);
        window.time_colours(start, "opening", "misplacement", &line);
        line("every point coloured, with findings and islands", window.time_until(start, Window::has_findings));
        line("every measure for every point", window.time_until(start, |window| window.coloured("nerv") == 1.0));
        let name = window.choices().active.clone();
        let plot = window.rect(&format!("Plot of {name}"));
        line(
            "a frame of hovering, while scoring",
            window.frame_time(|window, step| window.harness.hover_at(plot.lerp_inside([step, 0.5]))),
        );
        let view = window.session().picture.panes[0].whole;
        line(
            "a frame of zooming, while scoring",
            window.frame_time(|window, step| {
                window.act(Action::Look(name.clone(), Some(view.scaled(1.0 - 0.9 * f64::from(step)))))
            }),
        );
        window.act(Action::Look(name.clone(), None));
        // Only what the window itself costs is timed from here on.
        if points > 200_000 {
            window.act(Action::Halt(true))
        } else {
            line("all exact", window.time_until(start, |window| !window.is_busy()))
        }
        window.settle();
        time_looking(&mut window, &line);
        time_writing_and_tabs(&mut window, &line);
        if points <= 200_000 {
            time_cca(&mut window, &line);
        }
        window.act(Action::Attend(Attention::default()));
        for (what, id, edit) in
            [("perplexity", "nerv", Edit::Perplexity(Some(20.0))), ("k", "continuity", Edit::K(Some(30)))]
        {
            let start = Instant::now();
            window.act(edit);
            window.act(Action::Halt(false));
            window.time_colours(start, what, id, &line);
        }
    }
}

fn time_looking(window: &mut Window, line: &impl Fn(&str, Duration)) {
    let points = window.session().document.points();
    let halted = |window: &mut Window, edit: Edit| {
        window.act(edit);
        window.act(Action::Halt(points > 200_000));
    };
    line("NeRV λ", window.frame_time(|window, step| halted(window, Edit::NervLambda(step.into()))));
    line(
        "colour range",
        window.frame_time(|window, step| window.act(Edit::Range(RangeChoice::Manual([0.0, 9.0 + f64::from(step)])))),
    );
    let classes = Colouring::Label(window.session().document.labels().unwrap().name().into());
    let mut slowest = Duration::ZERO;
    for colouring in [Colouring::Recall, Colouring::Measure("sammon".into()), Colouring::TwoWay, classes] {
        let times = (0..5).map(|_| {
            window.time_of(Edit::Colour(Colouring::Precision), |_| true);
            window.time_of(Edit::Colour(colouring.clone()), |_| true)
        });
        slowest = slowest.max(times.sum::<Duration>() / 5);
    }
    line("the slowest colouring", slowest);
    let lasso = |window: &mut Window, step: f32| {
        let around =
            |corner: u8| [f64::cos, f64::sin].map(|wave| wave(f64::from(corner) / 32.0) * (8.0 + f64::from(step)));
        window.act(Edit::Select(
            window.session().picture.panes[0].pane.dots.places.inside(&(0..200).map(around).collect::<Vec<_>>()),
            crate::session::Combine::Replace,
        ));
    };
    line("a lasso", window.frame_time(lasso));
    assert!(!window.press(Modifiers::NONE, Key::D).choices().selection.is_empty());
    // Or it would follow the pointer.
    window.harness.state_mut().as_mut().unwrap().state.lens_is_pinned = true;
    let lens = |window: &mut Window, point: u32| {
        let attention = Attention { lens: Some(point), ..window.session().attention.clone() };
        window.time_of(Action::Attend(attention), |window| {
            window.session().results.lens().is_some_and(|lens| lens.point == point)
        })
    };
    line("the lens", (1..10).map(|point| lens(window, point)).sum::<Duration>() / 9);
    window.press(Modifiers::NONE, Key::Escape);
}

fn time_writing_and_tabs(window: &mut Window, line: &impl Fn(&str, Duration)) {
    for (what, command) in [
        ("save", Command::Save(window.folder.path().join("work.tearline"))),
        ("export a PNG", Command::Export(Export::Figure, window.folder.path().join("figure.png"))),
    ] {
        let start = Instant::now();
        window.command(command);
        line(what, window.time_until(start, |window| !window.app().workspace.is_writing()));
    }
    for tab in [Tab::RecallPrecision, Tab::Classes, Tab::WorstPoints, Tab::Shepard, Tab::Matrix, Tab::Retrieval] {
        let attention = Attention { tab: Some(tab), ..window.session().attention.clone() };
        line(&format!("the {tab:?} tab"), window.time_of(Action::Attend(attention), |window| !window.is_busy()));
    }
}

fn time_cca(window: &mut Window, line: &impl Fn(&str, Duration)) {
    window.act(Action::Attend(Attention::default()));
    window.time_of(Edit::Colour(Colouring::Measure("cca".into())), |window| !window.is_busy());
    line(
        "CCA radius, recoloured",
        window.time_of(Action::CcaRadius(Some(2.0)), |window| !window.session().picture.panes[0].is_stale()),
    );
    let recoloured = |window: &Window| !window.session().picture.panes[0].is_stale();
    line("CCA kernel, recoloured", window.settle().time_of(Edit::CcaKernel(CcaKernel::Step), recoloured));
    window.settle();
}
