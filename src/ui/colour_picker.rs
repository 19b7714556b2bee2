//! The searchable list of everything that can colour the plot.

use eframe::egui::{self, Button, Popup, PopupCloseBehavior, TextEdit, Ui};

use super::state::Cx;
use super::widgets::{measure_help, weak};
use crate::measure::{MEASURES, PerPoint};
use crate::session::{Colouring, Session};
use crate::words::{count, shortened};

const MOST_LISTED: usize = 60;

fn groups(session: &Session) -> Vec<(&'static str, Box<dyn Iterator<Item = Colouring> + '_>)> {
    let (dataset, measure) = (&session.dataset, |id: &str| Colouring::Measure(id.into()));
    let main = [
        measure("nerv"),
        Colouring::Recall,
        Colouring::Precision,
        Colouring::TwoWay,
        measure("sammon"),
        measure("cca"),
        Colouring::Sigma,
    ];
    let others = MEASURES
        .iter()
        .filter(|other| other.per_point != PerPoint::None && !["nerv", "sammon", "cca"].contains(&other.id));
    let compared = session.document.colouring.measure().map_or("nerv", |measure| measure.id);
    let rivals = session.projections().filter(move |other| other.name() != session.document.active);
    vec![
        ("How badly each point is placed", Box::new(main.into_iter())),
        ("Labels", Box::new(dataset.labels.iter().map(|labels| Colouring::Label(labels.name().into())))),
        ("Columns", Box::new(dataset.numbers.iter().map(|column| Colouring::Column(column.name.clone())))),
        (
            "Where is this projection better?",
            Box::new(
                rivals.map(move |other| Colouring::Difference { measure: compared.into(), other: other.name().into() }),
            ),
        ),
        ("Other measures", Box::new(others.map(move |other| measure(other.id)).chain([Colouring::Plain]))),
        ("Features", Box::new(dataset.feature_names.iter().cloned().map(Colouring::Feature))),
    ]
}

/// Returns what was picked.
pub fn show(ui: &mut Ui, cx: &mut Cx, name: &str, chosen: &Colouring) -> Option<Colouring> {
    let title = chosen.title();
    let button = Button::new(shortened(title.split(" (").next().unwrap_or_default(), 24))
        .right_text(weak("▼").size(8.0))
        .min_size(egui::vec2(132.0, 0.0));
    let button = ui.add(button).accessible_name(name);
    if button.clicked() {
        cx.state.colour_search.clear();
    }
    let list = Popup::menu(&button).close_behavior(PopupCloseBehavior::CloseOnClickOutside).width(290.0).show(|ui| {
        let search = ui
            .add(
                TextEdit::singleline(&mut cx.state.colour_search)
                    .hint_text("Search measures, labels and features")
                    .desired_width(280.0),
            )
            .accessible_name("Search colourings");
        let mut entered = search.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
        if ui.memory(|memory| memory.focused().is_none()) && !entered {
            search.request_focus();
        }
        let (query, mut picked) = (cx.state.colour_search.trim().to_lowercase(), None);
        egui::ScrollArea::vertical().max_height(440.0).min_scrolled_height(440.0).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            for (heading, options) in groups(cx.session) {
                let mut options: Vec<(String, Colouring)> = options
                    .map(|option| (option.title(), option))
                    .filter(|option| query.is_empty() || option.0.to_lowercase().contains(&query))
                    .collect();
                options.sort_by_key(|option| !option.0.eq_ignore_ascii_case(&query));
                if !options.is_empty() {
                    ui.add_space(5.0);
                    ui.label(weak(heading));
                }
                for (title, option) in options.iter().take(MOST_LISTED) {
                    let mut line = ui.selectable_label(option == chosen, shortened(title, 42));
                    if let (Colouring::Measure(_), Some(measure)) = (option, option.measure()) {
                        line = line.on_hover_ui(|ui| measure_help(ui, measure));
                    }
                    picked = (line.clicked() || std::mem::take(&mut entered)).then(|| option.clone()).or(picked.take());
                }
                if options.len() > MOST_LISTED {
                    ui.label(weak(format!("and {} more: type to search", count(options.len() - MOST_LISTED))));
                }
            }
        });
        picked.inspect(|_| ui.close())
    });
    list?.inner
}
