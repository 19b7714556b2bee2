//! The sortable tables: classes, the worst points, and the scoreboard.

use eframe::egui::{self, Align, Label, Layout, RichText, Sense, Ui};
use egui_extras::{Column, TableBuilder, TableRow};

use crate::export::Board;
use crate::measure::Better;
use crate::session::{Action, ClassRow, Edit, Export};
use crate::ui::dialogs::Choice;
use crate::ui::scores;
use crate::ui::state::Cx;
use crate::ui::widgets::{bar, combine, measure_help, name_it, small_button, strong, swatch, weak};
use crate::words::{count, shortened, significant};

const ROW: f32 = 21.0;

fn table<'a>(ui: &'a mut Ui, name: &str, first: f32, others: usize, width: f32) -> TableBuilder<'a> {
    let table = TableBuilder::new(ui)
        .id_salt(name)
        .striped(true)
        .sense(Sense::click())
        .auto_shrink(false)
        .min_scrolled_height(40.0)
        .cell_layout(Layout::left_to_right(Align::Center));
    table.column(Column::exact(first).clip(true)).columns(Column::remainder().at_least(width).clip(true), others)
}

/// A heading that sorts by its column, and the other way when it is clicked again.
fn sorter(header: &mut TableRow, order: &mut (usize, bool), column: usize, title: &str, help: impl FnOnce(&mut Ui)) {
    header.col(|ui| {
        let text = if order.0 == column {
            strong(format!("{title} {}", if order.1 { "▲" } else { "▼" })).size(11.5)
        } else {
            weak(title)
        };
        if ui
            .add(Label::new(text).sense(Sense::click()).truncate().show_tooltip_when_elided(false))
            .accessible_name(format!("Sort by {title}"))
            .on_hover_ui(help)
            .clicked()
        {
            *order = (column, order.0 == column && !order.1);
        }
    });
}

pub fn classes(ui: &mut Ui, cx: &mut Cx) {
    let Some((rows, labels)) = cx.session.class_rows().zip(cx.session.labels()) else {
        return super::waiting(ui, cx);
    };
    let (lambda, theme, order, how) =
        (cx.session.document.parameters.nerv_lambda, cx.theme, cx.state.class_order, combine(ui));
    let values = |row: &ClassRow| {
        [
            -(row.class as f64),
            row.points as f64,
            lambda * row.recall + (1.0 - lambda) * row.precision,
            row.recall,
            row.precision,
            row.sammon,
        ]
    };
    let mut rows: Vec<&ClassRow> = rows.iter().collect();
    rows.sort_by(|a, b| {
        if order.1 {
            values(a)[order.0].total_cmp(&values(b)[order.0])
        } else {
            values(b)[order.0].total_cmp(&values(a)[order.0])
        }
    });
    let most =
        rows.iter().fold([0.0f64; 6], |most, row| std::array::from_fn(|column| most[column].max(values(row)[column])));
    let columns = [
        ("Class", "Click a row to select the class"),
        ("Points", "The size of the class"),
        ("NeRV", "The class's mean NeRV cost"),
        ("Missing", "Its mean recall cost"),
        ("False", "Its mean precision cost"),
        ("Sammon", "Its points' mean Sammon stress, as a multiple of the mean of all points"),
    ];
    let header = |mut header: TableRow| {
        columns.iter().enumerate().for_each(|(column, (title, help))| {
            sorter(&mut header, &mut cx.state.class_order, column, title, |ui| drop(ui.label(*help)))
        })
    };
    table(ui, "classes", 170.0, 5, 60.0).header(ROW, header).body(|body| {
        body.rows(ROW, rows.len(), |mut line| {
            let row = rows[line.index()];
            line.col(|ui| {
                swatch(ui, labels.colour(row.class), false);
                ui.add(Label::new(shortened(&labels.classes()[row.class], 200)).truncate());
            });
            line.col(|ui| drop(ui.label(count(row.points))));
            for (column, colour) in (2..).zip([theme.weak_text, theme.missing, theme.false_neighbour, theme.weak_text])
            {
                line.col(|ui| {
                    bar(ui, (ui.available_width() - 56.0).max(0.0), values(row)[column] / most[column], colour);
                    ui.label(significant(values(row)[column], 3));
                });
            }
            name_it(&line.response(), egui::Role::Row, &format!("Row of class {}", labels.classes()[row.class]));
            line.response().clicked().then(|| cx.act(Edit::Select(labels.members(row.class), how)));
        });
    });
}

pub fn worst(ui: &mut Ui, cx: &mut Cx) {
    let session = cx.session;
    let Some(worst) = session.worst_points() else { return super::waiting(ui, cx) };
    let part = |name: &str, point: u32| {
        Some(significant(session.reading(session.active(), "nerv")?.part(name)?.points.as_ref()?[point as usize], 3))
    };
    let titles = [
        "Point (click to go to it)".to_owned(),
        session.labels().map(|labels| labels.name().to_owned()).unwrap_or_default(),
        session.ranking().title(),
        "Missing".into(),
        "False".into(),
    ];
    let header = |mut header: TableRow| {
        titles.iter().for_each(|title| drop(header.col(|ui| drop(ui.add(Label::new(weak(title)).truncate())))))
    };
    table(ui, "worst", 190.0, 4, 60.0).header(ROW, header).body(|body| {
        body.rows(ROW, worst.len(), |mut line| {
            let (rank, (point, value)) = (line.index() + 1, worst[line.index()]);
            line.set_selected(session.document.selection[..] == [point]);
            let class = session.labels().map(|labels| labels.text_of(point as usize).to_owned());
            for text in [
                Some(session.point_name(point)),
                class,
                Some(significant(value, 4)),
                part("recall", point),
                part("precision", point),
            ] {
                line.col(|ui| drop(ui.add(Label::new(shortened(&text.unwrap_or_default(), 200)).truncate())));
            }
            name_it(&line.response(), egui::Role::Row, &format!("Worst point {rank}"));
            line.response().hovered().then(|| cx.hover(point));
            line.response().clicked().then(|| cx.act(Action::GoTo(point)));
        });
    });
}

pub fn scoreboard(ui: &mut Ui, cx: &mut Cx) {
    let (session, order) = (cx.session, cx.state.board_order);
    let mut board = session.board(session.projections(), true);
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            for (text, extension) in [("Export Markdown…", "md"), ("Export CSV…", "csv")] {
                small_button(ui, text).clicked().then(|| cx.choose(Choice::Export(Export::Scoreboard, extension)));
            }
            scores::more(ui, cx);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(weak("Fitted values, with the best starred.")).truncate())
            });
        })
    });
    if let Some((column, measure)) =
        order.0.checked_sub(1).and_then(|column| Some((column, board.measures.get(column)?)))
    {
        let sign = if (measure.better == Better::Lower) != order.1 { 1.0 } else { -1.0 };
        let key = |row: &(String, Vec<crate::measure::Outcome>)| {
            row.1[column].as_ref().map_or(f64::INFINITY, |score| sign * score.comparable().value)
        };
        board.rows.sort_by(|a, b| key(a).total_cmp(&key(b)));
    } else if order.1 {
        board.rows.reverse();
    }
    egui::ScrollArea::horizontal().show(ui, |ui| {
        let header = |mut header: TableRow| {
            sorter(&mut header, &mut cx.state.board_order, 0, "Projection", |ui| {
                drop(ui.label("Click a row to show that projection"))
            });
            for (measure, column) in board.measures.iter().zip(1..) {
                sorter(
                    &mut header,
                    &mut cx.state.board_order,
                    column,
                    &format!("{} {}", measure.short_name, measure.arrow()),
                    |ui| measure_help(ui, measure),
                );
            }
        };
        table(ui, "scoreboard", 130.0, board.measures.len(), 104.0).header(ROW, header).body(|mut body| {
            for (name, outcomes, competes) in board.all_rows() {
                body.row(ROW, |mut line| {
                    line.set_selected(competes && name == session.document.active);
                    line.col(|ui| {
                        drop(
                            ui.add(
                                Label::new(if competes {
                                    RichText::new(name)
                                } else {
                                    RichText::new(format!("{} (baseline)", Board::BASELINE)).weak()
                                })
                                .truncate(),
                            ),
                        )
                    });
                    for (column, outcome) in outcomes.iter().enumerate() {
                        line.col(|ui| {
                            scores::value(ui, session.score_of(name, board.measures[column]), true);
                            (competes && board.is_best(column, outcome))
                                .then(|| ui.label(RichText::new("★").color(cx.theme.accent)).accessible_name("best"));
                        });
                    }
                    (competes && line.response().clicked()).then(|| cx.act(Edit::Activate(name.into())));
                });
            }
        });
    });
}
