//! A progress bar for work that keeps a person waiting.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Work that is over sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(200);

pub struct Progress {
    bar: ProgressBar,
    /// None if nobody is watching.
    start: Option<Instant>,
}

impl Progress {
    pub fn new(doing: &'static str, is_watched: bool) -> Self {
        let style = ProgressStyle::with_template("{msg} {bar:40} {percent}%").expect("the template is valid");
        let bar = ProgressBar::with_draw_target(Some(100), ProgressDrawTarget::hidden())
            .with_style(style)
            .with_message(doing);
        Self { bar, start: is_watched.then(Instant::now) }
    }

    pub fn show(&self, percent: usize) {
        if let Some(start) = self.start.filter(|_| percent as u64 != self.bar.position() || self.bar.is_hidden()) {
            if self.bar.is_hidden() && start.elapsed() > PATIENCE {
                self.bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            self.bar.set_position(percent as u64);
        }
    }

    /// What prints beside it must take it off the screen meanwhile.
    pub fn bar(&self) -> ProgressBar {
        self.bar.clone()
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
