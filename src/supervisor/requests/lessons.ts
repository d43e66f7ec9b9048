import { LESSONS_FILE } from '../../store/lessons.js';
import type { Handler } from './handler.js';

export const deleteLessons: Handler<'delete_lessons'> =
  ({ engine: { store } }, { ids }) =>
  () => {
    const kept = ids === 'all' ? [] : store.lessons().filter(({ id }) => !ids.includes(id));
    store.putFile(LESSONS_FILE, JSON.stringify(kept));
    return null;
  };
