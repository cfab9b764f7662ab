//! Keel as a host calls it: through the C ABI.
#![expect(unsafe_code, reason = "calls the C ABI with live handles and arrays of the stated lengths")]

use std::ptr::{null, null_mut};

use keel::fsm::*;
use keel::knowledge::*;
use keel::table::{KeelTable, keel_table_find_column, keel_table_write};
use keel::{KEEL_OK, KEEL_TYPE_F32, KeelArray, KeelStatus};

use crate::work::{EVENTS, Inputs, Work};

#[track_caller]
fn ok(status: KeelStatus) {
    assert_eq!(status, KEEL_OK);
}

/// What a call leaves in its last argument.
#[track_caller]
fn output<T: Default>(call: impl FnOnce(*mut T) -> KeelStatus) -> T {
    let mut value = T::default();
    ok(call(&mut value));
    value
}

fn floats(values: &[f32]) -> KeelArray {
    KeelArray {
        element_type: KEEL_TYPE_F32,
        data: values.as_ptr().cast_mut().cast(),
        count: values.len(),
        ..Default::default()
    }
}

pub fn limit_threads(limit: u32) {
    ok(keel::library::keel_threads_set_limit(limit));
}

pub struct Baked {
    machine: KeelMachine,
    info: KeelMachineInfo,
    /// For each of the machine's signals, the work's.
    signals: Vec<usize>,
}

impl Baked {
    pub fn new(work: &Work) -> Self {
        let (json, path) = (work.to_json(), "brain.json");
        let machine = unsafe {
            let (pipeline, name) = (output(|out| keel_pipeline_create(null(), out)), path.as_ptr().cast());
            ok(keel_pipeline_add_bytes(pipeline, name, path.len(), name, path.len(), json.as_ptr().cast(), json.len()));
            let knowledge = output(|out| keel_pipeline_build(pipeline, 0, out));
            output(|out| keel_machine_create_from_knowledge(knowledge, 1, 0, out))
        };
        let mut signals: Vec<_> = (0..work.signal_count).collect();
        signals.sort_by_key(|signal| {
            let name = format!("X{signal}");
            output(|out| unsafe { keel_machine_find_signal(machine, name.as_ptr().cast(), name.len(), out) })
        });
        Self { machine, info: output(|out| unsafe { keel_machine_get_info(machine, out) }), signals }
    }

    fn event_id(&self, event: u32) -> u32 {
        let name = format!("E{event}");
        output(|out| unsafe { keel_machine_find_event(self.machine, name.as_ptr().cast(), name.len(), out) })
    }
}

/// Agents in the host's own arrays.
pub struct Batch<'a> {
    baked: &'a Baked,
    inputs: &'a Inputs,
    steps: usize,
    pub states: Vec<u32>,
    timers: Vec<u32>,
    history: Vec<u32>,
    /// The work's, with the machine's bits.
    events: Vec<u32>,
    signals: Vec<KeelArray>,
}

impl<'a> Batch<'a> {
    pub fn new(baked: &'a Baked, inputs: &'a Inputs) -> Self {
        let bits: Vec<_> =
            (0..baked.info.event_count.min(EVENTS)).map(|event| 1 << (baked.event_id(event) - 1)).collect();
        let events =
            inputs.events.iter().map(|bit| bit.checked_ilog2().map_or(0, |event| bits[event as usize])).collect();
        let [timers, history] =
            [baked.info.timer_words, baked.info.history_words].map(|words| vec![0; inputs.count() * words as usize]);
        let signals = vec![KeelArray::default(); baked.signals.len()];
        Self { baked, inputs, steps: 0, states: inputs.first_states.clone(), timers, history, events, signals }
    }

    fn next_agents(&mut self) -> KeelAgents {
        let (inputs, info) = (self.inputs, &self.baked.info);
        for (array, &signal) in self.signals.iter_mut().zip(&self.baked.signals) {
            *array = floats(inputs.signal(signal, self.steps));
        }
        let events = inputs.window(&self.events, self.steps);
        self.steps += 1;
        KeelAgents {
            count: inputs.count() as u32,
            states: self.states.as_mut_ptr(),
            signals: self.signals.as_ptr(),
            signal_count: self.signals.len(),
            timers: self.timers.as_mut_ptr(),
            timer_words: info.timer_words,
            history: self.history.as_mut_ptr(),
            history_words: info.history_words,
            events: if events.is_empty() { null() } else { events.as_ptr() },
            event_words: info.event_words,
            viable: if inputs.viable.is_empty() { null() } else { inputs.viable.as_ptr().cast() },
            viable_words: info.viable_words,
            ..Default::default()
        }
    }

    pub fn step(&mut self) {
        ok(unsafe { keel_machine_step(self.baked.machine, &self.next_agents(), 1, null_mut(), 0, 0, null_mut()) });
    }
}

/// Agents in a population. Every state is viable for them.
pub struct Crowd<'a> {
    inputs: &'a Inputs,
    steps: usize,
    population: KeelPopulation,
    table: KeelTable,
    /// For each of the work's signals.
    columns: Vec<u32>,
    /// Each event, and the agents that get it in every step.
    hearers: Vec<(u32, Vec<u32>)>,
}

impl<'a> Crowd<'a> {
    pub fn new(baked: &Baked, inputs: &'a Inputs) -> Self {
        let population = output(|out| unsafe { keel_population_create(&baked.machine, 1, out) });
        let table = output(|out| unsafe { keel_population_get_table(population, out) });
        ok(unsafe { keel_population_spawn(population, inputs.count(), null_mut()) });
        for (agent, &state) in (1..).zip(&inputs.first_states) {
            ok(unsafe { keel_population_set_state(population, 0, state, &agent, 1) });
        }
        let columns = (0..baked.signals.len()).map(|signal| {
            let name = format!("X{signal}");
            output(|out| unsafe { keel_table_find_column(table, name.as_ptr().cast(), name.len(), out) })
        });
        let hearers = (0..baked.info.event_count).map(|event| {
            let agents = (1..).zip(inputs.events(0)).filter(|&(_, &bit)| bit == 1 << event).map(|(agent, _)| agent);
            (baked.event_id(event), agents.collect())
        });
        Self { inputs, steps: 0, population, table, columns: columns.collect(), hearers: hearers.collect() }
    }

    /// Writes every signal, and sends the events.
    pub fn feed(&mut self) {
        for (signal, &column) in self.columns.iter().enumerate() {
            ok(unsafe {
                keel_table_write(
                    self.table,
                    column,
                    null(),
                    usize::MAX,
                    &floats(self.inputs.signal(signal, self.steps)),
                )
            });
        }
        for (event, agents) in &self.hearers {
            ok(unsafe { keel_population_send_event(self.population, *event, agents.as_ptr(), agents.len()) });
        }
        self.steps += 1;
    }

    pub fn step(&self) {
        ok(keel_population_step(self.population, 1));
    }

    /// Returns how many changes it listed.
    pub fn list(&self, changes: &mut [KeelStateChange]) -> usize {
        let stride = size_of::<KeelStateChange>();
        output(|out| unsafe {
            keel_population_list_changes(self.population, 0, changes.as_mut_ptr(), changes.len(), stride, out)
        })
    }
}

impl Drop for Crowd<'_> {
    fn drop(&mut self) {
        ok(keel_population_destroy(self.population));
    }
}
