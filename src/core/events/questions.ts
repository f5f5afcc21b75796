import { evidenceOfAnswer, withEvidence } from '../state/evidence.ts'
import type { AskedQuestion } from '../state/questions.ts'
import type { Answer } from '../vocabulary.ts'
import { changeById, changeRound, type Folds } from './fold.ts'
import { changeStep, findStep } from './turns.ts'

export interface QuestionEvents {
  question_asked: { question: AskedQuestion }
  /** A step that runs again asked what its earlier run had asked. */
  question_repeated: { stepId: string }
  question_expired: { questionId: string }
  /** `via` names the place where it was answered, such as `files`. */
  question_answered: { answer: Answer; via: string }
  question_withdrawn: { questionId: string }
}

export const questionFolds: Folds<QuestionEvents> = {
  question_asked(state, { question, seq, at }) {
    const asking = question.stepId === undefined ? undefined : findStep(state, question.stepId)
    return {
      questions: [...state.questions, { ...question, seq, at, expired: false }],
      counts: { ...state.counts, questions: state.counts.questions + 1 },
      begun: true,
      turn: asking
        ? changeRound(asking.turn, asking.round.id, ({ asked }) => ({
            asked: [...asked, question.text],
            step: { ...asking.step, askCount: asking.step.askCount + 1 },
          }))
        : state.turn,
    }
  },
  question_repeated: (state, { stepId }) => changeStep(state, stepId, ({ askCount }) => ({ askCount: askCount + 1 })),
  question_expired: (state, { questionId }) => ({
    questions: changeById(state.questions, questionId, () => ({ expired: true })),
  }),
  question_answered(state, { answer }) {
    const forAgent = state.questions.find(({ id, asker }) => id === answer.questionId && asker === undefined)
    const askedFor = forAgent?.askedFor ?? forAgent?.to
    // In a log without `person_joined`, this may be the only sign that a name is taken. A participant has written before.
    const isKnown = [...state.people, ...state.authors].some(({ name }) => name === answer.by)
    return {
      authors: isKnown ? state.authors : [...state.authors, { name: answer.by, role: 'operator' }],
      questions: state.questions.filter(({ id }) => id !== answer.questionId),
      answers: forAgent ? [...state.answers, { answer, startsStep: true, askedFor }] : state.answers,
      citable: withEvidence(state.citable, evidenceOfAnswer(answer)),
      recommendation: null,
    }
  },
  question_withdrawn: (state, { questionId }) => ({ questions: state.questions.filter(({ id }) => id !== questionId) }),
}
