/// Values by their inputs. Those that go unused between two sweeps are dropped.
#[derive(Clone)]
pub struct Memo<K, V>(Vec<(K, V, bool)>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K: PartialEq, V: Clone> Memo<K, V> {
    pub fn get(&mut self, key: K, make: impl FnOnce(&K) -> V) -> V {
        if let Some((_, value, used)) = self.0.iter_mut().find(|entry| entry.0 == key) {
            *used = true;
            return value.clone();
        }
        let value = make(&key);
        self.0.push((key, value.clone(), true));
        value
    }

    pub fn sweep(&mut self) {
        self.0.retain_mut(|entry| std::mem::take(&mut entry.2));
    }
}
