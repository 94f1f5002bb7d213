//! The screens: each lists its panes and lays them out.

mod blocks;
mod demand;
mod mix;

use ratatui::layout::Rect;

use super::{app::App, pane::Pane, view::Canvas};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Screen {
    Mix,
    Demand,
    Blocks,
}

/// What a screen's module provides.
struct Definition {
    name: &'static str,
    about: &'static str,
    panes: fn(&App) -> Vec<Pane>,
    draw: fn(&mut Canvas, Rect),
}

impl Screen {
    pub const ALL: [Self; 3] = [Self::Mix, Self::Demand, Self::Blocks];

    fn definition(self) -> Definition {
        match self {
            Self::Mix => mix::SCREEN,
            Self::Demand => demand::SCREEN,
            Self::Blocks => blocks::SCREEN,
        }
    }

    pub fn name(self) -> &'static str {
        self.definition().name
    }

    pub fn about(self) -> &'static str {
        self.definition().about
    }

    pub fn panes(self, app: &App) -> Vec<Pane> {
        (self.definition().panes)(app)
    }

    pub fn draw(self, canvas: &mut Canvas, area: Rect) {
        (self.definition().draw)(canvas, area);
    }
}
