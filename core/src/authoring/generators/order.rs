//! The order in which generators run.

use super::Generators;
use crate::base::Result;
use crate::base::names::fold;
use crate::refuse;

impl Generators {
    /// The indexes of all generators, or of one and those that it needs: by name, but each after what it names.
    pub fn order(&self, only: Option<&str>) -> Result<Vec<usize>> {
        let mut wanted = match only {
            Some(name) => vec![self.find(name)?],
            None => (0..self.descriptors.len()).collect(),
        };
        self.sort_by_name(&mut wanted);
        let mut order = Vec::new();
        wanted.into_iter().try_for_each(|index| self.visit(index, &mut Vec::new(), &mut order))?;
        Ok(order)
    }

    fn sort_by_name(&self, indexes: &mut [usize]) {
        indexes.sort_by_cached_key(|&index| fold(&self.descriptors[index].name));
    }

    /// The limit on generators bounds the depth.
    fn visit(&self, index: usize, waiting: &mut Vec<usize>, order: &mut Vec<usize>) -> Result<()> {
        if order.contains(&index) {
            return Ok(());
        }
        waiting.push(index);
        for earlier in self.needs(waiting)? {
            self.visit(earlier, waiting, order)?;
        }
        order.extend(waiting.pop());
        Ok(())
    }

    /// What the last of a chain of waiting generators comes after.
    fn needs(&self, waiting: &[usize]) -> Result<Vec<usize>> {
        let name = |&index: &usize| self.descriptors[index].name.as_str();
        let last = &waiting[waiting.len() - 1];
        if let Some(first) = waiting[..waiting.len() - 1].iter().position(|index| index == last) {
            let cycle: Vec<_> = waiting[first..].iter().map(name).collect();
            refuse!(InvalidArgument, "the generators wait for each other: {}", cycle.join(" -> "));
        }
        let found: Result<Vec<_>> = self.descriptors[*last].after.iter().map(|earlier| self.find(earlier)).collect();
        let mut needs = found.map_err(|fault| fault.within(format_args!("`{}` cannot run", name(last))))?;
        self.sort_by_name(&mut needs);
        Ok(needs)
    }
}
