import { quoted, shortLine } from '../../../model/words';
import { groupBy } from '../../../platform/group';
import { earliest, type Rule } from '../rule';
import { ago, agree, named } from '../words';

export const questioned: Rule = (snapshot) => {
  const rejectionOf = new Map(snapshot.rejections.map((rejection) => [rejection.taskId, rejection]));
  return [...groupBy(snapshot.questioned, (task) => task.questionedBy ?? undefined)].map(
    ([subject, tasks]) => {
      const [rejected, rejection] = [snapshot.taskById.get(subject), rejectionOf.get(subject)];
      const result = rejected ? `the rejected result of ${quoted(rejected.title)}` : 'a rejected result';
      // Run again on a rejected result that still stands, they would only be questioned again.
      const first = rejected && rejection?.stands ? [rejected] : [];
      return {
        subject,
        summary: `${named(tasks)} ${agree(tasks, 'was', 'were')} built on ${result}`,
        evidence: [
          rejection &&
            `${rejection.author} requested changes ${ago(snapshot, rejection.at)}: ${shortLine(rejection.text)}`,
          rejected &&
            first.length > 0 &&
            `${quoted(rejected.title)} was not reopened, so it runs again first.`,
          'To keep a result as it is, approve it. That also clears what was built on it.',
        ],
        since: rejection?.at ?? earliest(tasks, (task) => task.stateSince),
        tasks,
        targets: [...first, ...tasks],
        remedies: [
          {
            label: agree(tasks, 'Run it again', 'Run them again'),
            on: 'task',
            action: { type: 'rerun', withDependents: true },
          },
        ],
      };
    },
  );
};
