//! Undo and redo, by keeping whole documents. Their large parts are shared.

use std::mem::Discriminant;

use super::{Document, Edit};

const MOST_STEPS: usize = 200;

#[derive(Default)]
pub(super) struct History {
    past: Vec<Document>,
    future: Vec<Document>,
    /// The kind of edit that the current drag or typing is making.
    gesture: Option<Discriminant<Edit>>,
}

impl History {
    /// Edits of one kind within a gesture are one step.
    pub fn record(&mut self, before: Document, kind: Discriminant<Edit>) {
        if self.gesture.replace(kind) != Some(kind) {
            self.past.push(before);
            self.past.drain(..self.past.len().saturating_sub(MOST_STEPS));
        }
        self.future.clear();
    }

    pub fn end_gesture(&mut self) {
        self.gesture = None;
    }

    pub fn step(&mut self, document: &mut Document, back: bool) {
        let (from, to) = if back { (&mut self.past, &mut self.future) } else { (&mut self.future, &mut self.past) };
        to.extend(from.pop().map(|other| std::mem::replace(document, other)));
        self.gesture = None;
    }

    pub fn can_step(&self, back: bool) -> bool {
        !if back { &self.past } else { &self.future }.is_empty()
    }
}
