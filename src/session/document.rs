//! The user's choices: what is saved, and what undo goes back through.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Annotation, FigureSpec};
use crate::data::{Dataset, Projection};
use crate::error::{Result, refuse};
use crate::measure::{Measure, Parameters, PerPoint, Setting};
use crate::shared::Shared;

pub const MOST_PANES: usize = 6;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Document {
    /// Its `cca_lambda` is not used: `cca_share` stands for it.
    pub parameters: Parameters,
    /// CCA's radius as a part of each projection's extent. `None` is a typical neighbourhood.
    pub cca_share: Option<f64>,
    /// The names of the projections that are drawn.
    pub shown: Vec<String>,
    pub active: String,
    pub colouring: Colouring,
    /// Draws a lone projection a second time.
    pub second_colouring: Option<Colouring>,
    /// Whether colours use the fitted scale or the coordinates as given.
    pub fitted: bool,
    pub range: RangeChoice,
    pub class_column: Option<String>,
    pub class_names: bool,
    /// Which two axes of a three-dimensional projection are drawn.
    pub axes: [usize; 2],
    /// The stretch from which links are drawn.
    pub links: Option<f32>,
    /// The ids of the measures asked for besides the headline ones.
    pub measures: Vec<String>,
    /// In ascending order.
    pub selection: Shared<[u32]>,
    pub annotations: Vec<Annotation>,
    pub computed: Vec<Arc<Projection>>,
    pub figure: FigureSpec,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Colouring {
    Plain,
    Label(String),
    Measure(String),
    Recall,
    Precision,
    Sigma,
    /// Missing and false neighbours at once.
    TwoWay,
    Column(String),
    Feature(String),
    /// A measure here, less the same measure in another projection.
    Difference {
        measure: String,
        other: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RangeChoice {
    /// Clipped at the 99th percentile of what is drawn.
    Fitted,
    /// All that the measure can be, where that is bounded.
    Own,
    Manual([f64; 2]),
}

impl Colouring {
    /// `class`, a measure's id, `recall`, `precision`, `sigma`, `two-way`, `none`, or a column's name.
    pub fn named(name: &str, dataset: &Dataset) -> Result<Self> {
        let column = |matches: &dyn Fn(&str) -> bool| {
            let labels = dataset
                .labels
                .iter()
                .map(|labels| labels.name())
                .find(|own| matches(own))
                .map(|own| Self::Label(own.into()));
            let numbers = || {
                dataset
                    .numbers
                    .iter()
                    .find(|column| matches(&column.name))
                    .map(|column| Self::Column(column.name.clone()))
            };
            labels
                .or_else(numbers)
                .or_else(|| dataset.feature_names.iter().find(|own| matches(own)).cloned().map(Self::Feature))
        };
        Ok(match (name, Measure::named(name), dataset.labels.first()) {
            ("class", _, Some(labels)) => Self::Label(labels.name().into()),
            ("class", _, None) => refuse!("there are no labels to colour by class"),
            ("recall", ..) => Self::Recall,
            ("precision", ..) => Self::Precision,
            ("sigma", ..) => Self::Sigma,
            ("two-way", ..) => Self::TwoWay,
            ("none", ..) => Self::Plain,
            (_, Ok(measure), _) if measure.per_point == PerPoint::None => {
                refuse!("{name} has no value per point to colour by")
            }
            (_, Ok(measure), _) => Self::Measure(measure.id.into()),
            _ => match column(&|own| own == name).or_else(|| column(&|own| own.eq_ignore_ascii_case(name))) {
                Some(colouring) => colouring,
                None => refuse!(
                    "cannot colour by \"{name}\": it is not class, recall, precision, sigma, two-way, a measure's id or a column's name"
                ),
            },
        })
    }

    /// The measure that its values come from.
    pub fn measure(&self) -> Option<&'static Measure> {
        match self {
            Self::Measure(id) | Self::Difference { measure: id, .. } => Measure::named(id).ok(),
            Self::Recall | Self::Precision | Self::Sigma | Self::TwoWay => Some(Measure::known("nerv")),
            Self::Plain | Self::Label(_) | Self::Column(_) | Self::Feature(_) => None,
        }
    }

    pub fn title(&self) -> String {
        let measure = || self.measure().map_or("", |measure| measure.name);
        match self {
            Self::Plain => "No colour".into(),
            Self::Label(name) | Self::Column(name) | Self::Feature(name) => name.clone(),
            Self::Measure(_) => measure().into(),
            Self::Recall => "Missing neighbours (recall cost)".into(),
            Self::Precision => "False neighbours (precision cost)".into(),
            Self::Sigma => "Neighbourhood width (σ)".into(),
            Self::TwoWay => "Missing and false neighbours".into(),
            Self::Difference { other, .. } => format!("{}, against {other}", measure()),
        }
    }
}

impl Document {
    pub fn new(dataset: &Dataset) -> Self {
        let (first, class) = (dataset.projections[0].name().to_owned(), dataset.labels.first());
        // A file with its own palette is opened as its owner knows it.
        let own_colours =
            class.filter(|labels| labels.palette().is_some()).map(|labels| Colouring::Label(labels.name().into()));
        Self {
            parameters: Parameters::default(),
            cca_share: None,
            shown: vec![first.clone()],
            active: first,
            colouring: own_colours
                .unwrap_or(Colouring::Measure(if dataset.data.points() > 3 { "nerv" } else { "sammon" }.into())),
            second_colouring: None,
            fitted: true,
            range: RangeChoice::Fitted,
            class_column: class.map(|labels| labels.name().into()),
            class_names: true,
            axes: [0, 1],
            links: None,
            measures: Vec::new(),
            selection: Shared::default(),
            annotations: Vec::new(),
            computed: Vec::new(),
            figure: FigureSpec::default(),
        }
    }

    pub fn colourings(&self) -> impl Iterator<Item = &Colouring> {
        std::iter::once(&self.colouring).chain(self.second_colouring.as_ref().filter(|_| self.shown.len() == 1))
    }

    /// Refuses a saved document that cannot be about this data.
    pub(super) fn check(&self, dataset: &Dataset) -> Result<()> {
        let points = dataset.data.points();
        let mut named = self.selection.iter().copied().chain(self.annotations.iter().flat_map(Annotation::points));
        if named.any(|point| point as usize >= points)
            || self.computed.iter().any(|layout| layout.points() != points)
            || !self.selection.is_sorted()
        {
            refuse!("it is damaged: it names points that the data does not have");
        }
        if self.axes.iter().any(|&axis| axis > 2) || self.annotations.iter().any(|annotation| !annotation.is_sound()) {
            refuse!("it is damaged: it has an annotation or an axis that cannot be drawn");
        }
        Ok(())
    }

    /// Replaces choices that name what the data no longer has.
    pub(super) fn mend(&mut self, dataset: &Dataset) {
        let fresh = Self::new(dataset);
        let names: Vec<&str> =
            dataset.projections.iter().chain(&self.computed).map(|projection| projection.name()).collect();
        self.shown.retain(|name| names.contains(&name.as_str()));
        self.shown.truncate(MOST_PANES);
        if self.shown.is_empty() {
            self.shown = fresh.shown;
        }
        if !self.shown.contains(&self.active) {
            self.active = self.shown[0].clone();
        }
        let has_labels = |name: &String| dataset.labels.iter().any(|labels| labels.name() == name);
        let exists = |colouring: &Colouring| match colouring {
            Colouring::Label(name) => has_labels(name),
            Colouring::Column(name) => dataset.numbers.iter().any(|column| column.name == *name),
            Colouring::Feature(name) => dataset.feature_names.contains(name),
            Colouring::Difference { other, .. } => names.contains(&other.as_str()) && colouring.measure().is_some(),
            Colouring::Measure(_) => colouring.measure().is_some(),
            _ => true,
        };
        if !exists(&self.colouring) {
            (self.colouring, self.range) = (fresh.colouring, RangeChoice::Fitted);
        }
        self.second_colouring.take_if(|colouring| !exists(colouring));
        self.class_column = self.class_column.take().filter(has_labels).or(fresh.class_column);
        if Setting::new(dataset.data.points(), self.parameters, None).is_err() {
            self.parameters = Parameters::default();
        }
    }

    pub(super) fn without_anchors(&self) -> Self {
        Self { selection: Shared::default(), annotations: Vec::new(), computed: Vec::new(), ..self.clone() }
    }
}
