//! Seeded runs of random actions.

use super::*;
use crate::scene::Paint;
use crate::store::Store;

fn random_action(session: &Session, random: &mut fastrand::Rng) -> Action {
    let names: Vec<String> = session.document.projections().map(|projection| projection.name().to_owned()).collect();
    let name = random.choice(&names).unwrap().clone();
    let points = session.document.points();
    let point = random.u32(..points as u32);
    let measure = random.choice(crate::measure::MEASURES).unwrap().id;
    let colourings = [
        Colouring::Measure(measure.into()),
        Colouring::TwoWay,
        Colouring::Sigma,
        Colouring::Pieces,
        Colouring::Islands,
        Colouring::Stability,
        Colouring::Gene("CST3".into()),
        Colouring::Label("label".into()),
        Colouring::Feature("a".into()),
        Colouring::Difference { measure: measure.into(), other: name.clone() },
    ];
    let tabs = [
        Tab::Items,
        Tab::RecallPrecision,
        Tab::Classes,
        Tab::WorstPoints,
        Tab::Shepard,
        Tab::Matrix,
        Tab::Gaps,
        Tab::Mislabels,
        Tab::Retrieval,
        Tab::Curves,
        Tab::Scoreboard,
    ];
    let method = *random.choice(<crate::Method as clap::ValueEnum>::value_variants()).unwrap();
    match random.u8(..30) {
        0 => Edit::Colour(random.choice(colourings).unwrap()).into(),
        1 => Edit::SecondColour(random.choice(colourings).filter(|_| random.bool())).into(),
        2 => Edit::Perplexity(Some(random.f64() * points as f64)).into(),
        3 => Edit::K(Some(random.usize(..=points))).into(),
        4 => Edit::NervLambda(random.f64()).into(),
        5 => Action::CcaRadius(Some(random.f64())),
        6 => Edit::Measure(measure, random.bool()).into(),
        7 => Edit::Show(name, random.bool()).into(),
        8 => Edit::Activate(name).into(),
        9 => Edit::Select((0..random.u32(..=points as u32)).collect(), Combine::Replace).into(),
        10 => Action::GoTo(point),
        11 => Action::Finding(Some(random.usize(..2))),
        12 => Action::PinFinding(0),
        13 => Action::Attend(Attention {
            tab: random.choice(tabs),
            lens: random.bool().then_some(point),
            search: random.choice(["", "", "font", "\"a line", "CST", "ß\u{301}"]).unwrap().into(),
            exporting: random.bool(),
            morph: (random.u8(..4) == 0).then_some((name, 0.5)),
            ..session.attention.clone()
        }),
        14 => Edit::Objective(method.objective().unwrap_or_default()).into(),
        15 => Action::Compute(random.choice([StartChoice::OnlyPca, StartChoice::Pca, StartChoice::Active]).unwrap()),
        16 => Action::Repair { selection: random.bool().then_some([0.1, 0.1]) },
        17 => random.choice([Action::Stop, Action::Detach, Action::Pause(true), Action::Pause(false)]).unwrap(),
        18 => Edit::Remove(name).into(),
        19 => Action::Halt(random.bool()),
        20 => Action::Undo,
        21 => Action::Redo,
        23 => Edit::Compare([0..point, point..points as u32].map(|points| Some(Group::new("some", points.collect()))))
            .into(),
        22 => Edit::Links(Some(3.0)).into(),
        24 => Edit::Name(random.bool().then_some(1), Group::new("some", (0..point).collect())).into(),
        25 => Edit::Unname(random.usize(..2)).into(),
        26 => random.choice([Action::Tune, Action::StopTuning]).unwrap(),
        27 => Action::Adopt(random.usize(..9)),
        28 => Edit::GeneMatrix(random.choice(["X", "raw", "none such"]).unwrap().into()).into(),
        _ => Action::EndGesture,
    }
}

/// Applies some random actions, and checks that none leads to a fault.
fn act_at_random(session: &mut Session, actions: usize, is_allowed: fn(&Action) -> bool, random: &mut fastrand::Rng) {
    for _ in 0..actions {
        let action = random_action(session, random);
        if !is_allowed(&action) {
            continue;
        }
        session.apply(action);
        session.refresh();
        std::thread::sleep(Duration::from_micros(random.u64(..600)));
        assert!(session.picture.panes.iter().all(|painted| painted.pane.dots.dots.len() == session.document.points()));
        session.page().ok();
        let mut faults = session.take_failures();
        faults.retain(|error| matches!(error, crate::Error::Internal(_)));
        assert_eq!(faults, []);
    }
}

/// Lets all work end, and compares every score with one that is computed afresh.
fn assert_ends_exact(workspace: &mut Workspace) {
    let ending = [Action::Detach, Action::StopTuning, Action::Halt(false), Action::Attend(Attention::default())];
    let session = workspace.doing_all(ending).open_session();
    let active = session.document.active();
    let setting = session.document.setting(active).unwrap();
    let scorer = crate::Scorer::new(&session.document.dataset.data).labels(setting.labels.as_deref());
    let totals = |outcome: crate::Outcome| outcome.ok().map(|score| (score.given.value, score.comparable().value));
    for measure in session.document.measures() {
        let afresh = scorer.parameters(setting.parameters).score(active, measure.id).ok().and_then(totals);
        assert_eq!(totals(session.results.outcome(active, measure)), afresh, "{}", measure.id);
    }
    let is_final =
        |painted: &Painted| !painted.is_stale() && !matches!(painted.paint, Paint::Values { pending: true, .. });
    assert!(session.picture.panes.iter().all(is_final));
}

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("TEARLINE_FUZZ_ROUNDS").map_or(usual, |rounds| rounds.parse().unwrap())
}

#[test]
fn random_actions_on_small_and_odd_data_end_with_no_fault_and_no_stale_score() {
    let folder = tempfile::tempdir().unwrap();
    for seed in seeds(12) {
        println!("seed {seed}");
        let points = [2, 3, 5, 150][seed as usize % 4];
        let [data, map] = write_tube(folder.path(), points, [1, 3, 1000][seed as usize % 3]);
        if seed % 5 == 4 {
            std::fs::write(&map, "x,y\n".to_owned() + &"1.5,1.5\n".repeat(points)).unwrap();
        }
        let mut workspace = workspace(None);
        if seed % 2 == 1 {
            workspace.store = Arc::new(Store::with_budget(0));
        }
        let session = workspace.opening(&[&data, &map]).open_session();
        act_at_random(session, 150, |_| true, &mut fastrand::Rng::with_seed(seed));
        assert_ends_exact(&mut workspace);
    }
}

#[test]
fn random_actions_on_genes_texts_and_images_end_with_no_fault() {
    let folder = tempfile::tempdir().unwrap();
    let items = super::items::write_items(folder.path());
    let cells = crate::load::EXAMPLES.iter().find(|example| example.title == "Blood cells").unwrap();
    for seed in seeds(2) {
        println!("seed {seed}");
        let mut workspace = workspace(None);
        if seed % 2 == 0 {
            workspace.opening(&items.each_ref().map(PathBuf::as_path));
        } else {
            workspace.after(Command::OpenExample(cells));
        }
        act_at_random(workspace.open_session(), 150, |_| true, &mut fastrand::Rng::with_seed(seed));
        assert_ends_exact(&mut workspace);
    }
}

#[test]
fn random_actions_amid_partial_results_cancelling_and_eviction_end_exact() {
    let folder = tempfile::tempdir().unwrap();
    // These would take minutes on this many points.
    let is_quick = |action: &Action| {
        let is_slow_edit =
            matches!(action, Action::Edit(Edit::Measure(..) | Edit::K(_) | Edit::Colour(_) | Edit::SecondColour(_)));
        !is_slow_edit && !matches!(action, Action::Compute(_) | Action::Repair { .. } | Action::Tune)
    };
    for seed in seeds(2) {
        println!("seed {seed}");
        let mut random = fastrand::Rng::with_seed(seed);
        let mut workspace = halted_midway(folder.path(), [0, 8 << 20][seed as usize % 2]);
        for _ in 0..3 {
            act_at_random(workspace.open_session(), 25, is_quick, &mut random);
            workspace.run(Command::Act(Action::Halt(random.bool())));
            workspace.run(Command::Reload);
            workspace.wait_until(|workspace| !workspace.is_loading());
        }
        assert_ends_exact(&mut workspace);
    }
}
