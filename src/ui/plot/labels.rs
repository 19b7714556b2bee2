//! Dragging, editing and deleting the labels on a pane.

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{self, CursorIcon, Id, Key, Sense, TextEdit, Ui};

use crate::scene::{Pixel, Rect};
use crate::session::{Anchor, Annotation, Edit, Painted};
use crate::ui::state::{Cx, Editing};
use crate::ui::style::EM;
use crate::ui::widgets::{name_it, weak};

fn keep(cx: &mut Cx, index: Option<usize>, annotation: Annotation) {
    cx.act(match index {
        Some(index) => Edit::Reannotate(index, annotation),
        None => Edit::Annotate(annotation),
    });
}

/// A class's name is automatic, so deleting it means keeping an empty one.
fn delete(cx: &mut Cx, index: Option<usize>, annotation: Annotation) {
    match (index, &annotation.anchor) {
        (_, Anchor::Class { .. }) => keep(cx, index, Annotation { text: String::new(), ..annotation }),
        (Some(index), _) => cx.act(Edit::Unannotate(index)),
        (None, _) => {}
    }
}

pub fn handles(ui: &Ui, cx: &mut Cx, painted: &Painted, labels: &[(usize, Rect, Pixel)]) {
    for &(id, rect, anchor) in labels {
        let Some((index, annotation)) = cx.session.annotation_of(painted, id) else { continue };
        // A class's name keeps its identity when a drag turns it into an annotation.
        let identity = if let Anchor::Class { class, .. } = &annotation.anchor {
            ui.scope_id().with(class)
        } else {
            ui.scope_id().with(id)
        };
        let response = ui.interact(rect.into(), identity, Sense::click_and_drag()).on_hover_cursor(CursorIcon::Grab);
        name_it(&response, egui::Role::Button, &format!("Label {}", annotation.text));
        if let Some(editing) =
            cx.state.editing.as_mut().filter(|editing| editing.at.is_none() && editing.index == index)
        {
            editing.at = Some(rect.min.into());
        }
        if response.hovered() {
            ui.painter().rect_stroke(rect.grown(2.0).into(), 5, (1.0, cx.theme.accent), egui::StrokeKind::Outside);
        }
        if response.drag_delta() != egui::Vec2::ZERO {
            let offset = (egui::Pos2::from(rect.centre()) + response.drag_delta() - egui::Pos2::from(anchor)) / EM;
            keep(cx, index, Annotation { offset: Some(offset.into()), ..annotation.clone() });
        }
        let (mut edit, mut remove) = (
            response.double_clicked(),
            response.hovered()
                && !ui.ctx().text_edit_focused()
                && ui.input(|input| input.key_pressed(Key::Delete) || input.key_pressed(Key::Backspace)),
        );
        response.on_hover_text("Drag to move, double-click to edit, right-click to delete").context_menu(|ui| {
            edit |= ui.button("Edit text").clicked();
            remove |= ui.button("Delete").clicked();
        });
        if remove {
            delete(cx, index, annotation);
        } else if edit {
            cx.state.editing = Some(Editing { index, annotation, at: Some(rect.min.into()), is_new: true });
        }
    }
}

pub fn editor(ui: &Ui, cx: &mut Cx) {
    let Some(mut editing) = cx.state.editing.take() else { return };
    let at = editing.at.unwrap_or(ui.max_rect().center());
    let field =
        egui::Area::new(Id::unique("label editor")).order(egui::Order::Foreground).fixed_pos(at).show(ui.ctx(), |ui| {
            let contents = |ui: &mut Ui| {
                let field = ui
                    .add(
                        TextEdit::singleline(&mut editing.annotation.text)
                            .desired_width(220.0)
                            .char_limit(400)
                            .hint_text("Text"),
                    )
                    .accessible_name("Label text");
                ui.label(weak("Enter keeps it. Esc cancels."));
                if editing.is_new && !ui.is_sizing_pass() {
                    field.request_focus();
                    // Typing replaces the text that was offered.
                    let mut state = TextEdit::load_state(ui.ctx(), field.id).unwrap_or_default();
                    let end = CCursor::new(editing.annotation.text.chars().count());
                    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::default(), end)));
                    state.store(ui.ctx(), field.id);

                    editing.is_new = false;
                    return true;
                }
                editing.is_new || field.has_focus()
            };
            egui::Frame::popup(ui.style()).show(ui, contents).inner
        });
    let Editing { index, annotation, .. } = &editing;
    match (field.inner, annotation.text.trim().is_empty() && matches!(annotation.anchor, Anchor::Note { .. })) {
        (true, _) => cx.state.editing = Some(editing),
        _ if ui.input(|input| input.key_pressed(Key::Escape)) => {}
        (false, true) => delete(cx, *index, annotation.clone()),
        (false, false) => keep(cx, *index, annotation.clone()),
    }
}
