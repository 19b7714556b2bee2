//! Class by class: whose neighbours go missing, and who stands in for them.

use eframe::egui::{self, Align2, FontId, Rect, Sense, Ui, pos2, vec2};

use crate::scene::Grid;
use crate::session::Edit;
use crate::ui::painter::cells;
use crate::ui::state::Cx;
use crate::ui::widgets::{combine, name_it, weak};
use crate::words::{brief, shortened};

pub fn show(ui: &mut Ui, cx: &mut Cx) {
    let Some((matrix, labels)) = cx.session.class_matrix().zip(cx.session.labels()) else {
        return super::waiting(ui, cx);
    };
    let (size, theme) = (matrix.classes.len(), cx.theme);
    let kinds = [
        ("Missing: a row's lost neighbours, by class", "missing", theme.missing),
        ("False: strangers beside a row, by class", "false", theme.false_neighbour),
    ];
    ui.columns(2, |columns| {
        for ((ui, shares), (title, kind, colour)) in columns.iter_mut().zip(&matrix.shares).zip(kinds) {
            let has_row_names = (ui.available_height() - 45.0) / size as f32 >= 10.0;
            let hint = if has_row_names { "" } else { ". Hover for names." };
            ui.add(egui::Label::new(weak(format!("{title}{hint}"))).truncate());
            let name = |place: usize| &labels.classes()[matrix.classes[place]];
            let margin =
                22.0 + 6.0 * (0..size).map(|place| name(place).chars().count().min(14)).max().unwrap_or(0) as f32;
            let room = ui.available_rect_before_wrap();
            // Columns are named where a few letters fit above each.
            let letters = ((room.width() - margin - 6.0) / size.max(1) as f32 / 6.5 - 0.5) as usize;
            let has_headings = letters >= 4 || (0..size).all(|place| name(place).chars().count() <= letters);
            let top = if has_headings { 23.0 } else { 9.0 };
            let rect = Rect::from_min_max(room.min + vec2(margin, top), room.max - vec2(6.0, 2.0));
            let write = |at, align, text: String| {
                ui.painter().text(at, align, text, FontId::proportional(10.5), theme.text.into());
            };
            // Errors within a class mislead least and are the most common, so those between classes set the scale.
            let most = shares
                .iter()
                .enumerate()
                .filter(|(cell, _)| cell / size != cell % size)
                .fold(1e-3, |most: f64, cell| most.max(*cell.1));
            let shade = |column: usize, row: usize| {
                let share = shares[row * size + column];
                if row == column {
                    theme.canvas.mixed(theme.weak_text, share as f32)
                } else {
                    theme.canvas.mixed(colour, (share / most).sqrt() as f32)
                }
            };
            ui.painter().add(cells(rect, &Grid::from_fn([size; 2], shade)));
            let step = rect.size() / size as f32;
            for place in 0..size {
                let (corner, own) = (rect.min + step * place as f32, labels.colour(matrix.classes[place]));
                ui.painter().rect_filled(
                    Rect::from_min_size(pos2(corner.x, rect.top() - 7.0), vec2(step.x, 5.0)),
                    0,
                    own,
                );
                ui.painter().rect_filled(
                    Rect::from_min_size(pos2(rect.left() - 7.0, corner.y), vec2(5.0, step.y)),
                    0,
                    own,
                );
                if has_row_names {
                    write(
                        pos2(rect.left() - 11.0, corner.y + step.y / 2.0),
                        Align2::RIGHT_CENTER,
                        shortened(name(place), 14),
                    );
                }
                if has_headings {
                    write(
                        pos2(corner.x + step.x / 2.0, rect.top() - 9.0),
                        Align2::CENTER_BOTTOM,
                        shortened(name(place), letters),
                    );
                }
            }
            let response = ui.interact(rect, ui.scope_id().with(kind), Sense::click());
            name_it(&response, egui::Role::Figure, &format!("Matrix of {kind} neighbours"));
            let Some(cell) = response.hover_pos().map(|pointer| (pointer - rect.min) / step).filter(|_| size > 0)
            else {
                continue;
            };
            let [column, row] = [cell.x, cell.y].map(|place| (place as usize).min(size - 1));
            response.clicked().then(|| {
                cx.act(Edit::Select(
                    [row, column].map(|place| labels.members(matrix.classes[place])).concat(),
                    combine(ui),
                ))
            });
            response.on_hover_text_at_pointer(format!(
                "{}% of the neighbours of “{}” are {kind} and are “{}”.\nClick to select both classes.",
                brief(100.0 * shares[row * size + column]),
                name(row),
                name(column)
            ));
        }
    });
}
