"""A class of short, independent answers to the Q-learning assignment.

Each student picks names and idioms at random, and the first choice in each list most often.
So, as in a real class, many write much the same code without having seen each other's.
"""

import re

NAMES = {
    "TABLE": "qValues values Q q_values qvalues qTable q QValues table qVals q_table Qs",
    "LEGAL": "legalActions actions legal_actions legal possibleActions acts moves options",
    "EACH": "action a act move legalAction x",
    "TOP": "maxValue maxQ best bestValue max_q maxVal max_value best_q highest value",
    "CHOSEN": "bestAction best_action maxAction policy result argmax",
    "TIES": "bestActions best_actions candidates ties maxActions choices",
    "ONE": "qValue q qVal q_value val temp current Q",
    "SAMPLE": "sample target estimate newValue new_q observed",
    "FEATURES": "features feats featureVector f feature_vector featureDict",
    "KEY": "feature f key i k feat name",
    "SUM": "qValue total q result q_value value sum_ res",
    "ERROR": "difference diff correction delta error td",
}
IDIOMS = {
    "EMPTY": ["len(LEGAL) == 0", "not LEGAL", "LEGAL == []", "not len(LEGAL)", "len(LEGAL) < 1"],
    "LOW": ["float('-inf')", "-float('inf')", "-999999", "-9999", "-1e10", "-math.inf"],
    "COIN": ["util.flipCoin(self.epsilon)", "random.random() < self.epsilon"],
    "NEXT": [
        "self.discount * self.getValue(nextState)",
        "self.getValue(nextState) * self.discount",
    ],
    "OLD": ["self.getQValue(state, action)", "self.TABLE[(state, action)]"],
    "WEIGHTS": ["self.weights", "self.getWeights()"],
    "ZERO": ["0.0", "0"],
    "LOOP": ["for KEY in FEATURES:", "for KEY in FEATURES.keys():"],
    "GET": ["LEGAL = self.getLegalActions(state)"],
    "EXTRACT": ["FEATURES = self.featExtractor.getFeatures(state, action)"],
    "QA": ["self.getQValue(state, EACH)"],
}
METHODS = [
    ["self.TABLE = util.Counter()", "self.TABLE = collections.defaultdict(float)"],
    [
        "return self.TABLE[(state, action)]",
        "if (state, action) not in self.TABLE: return ZERO|return self.TABLE[(state, action)]",
        "return self.TABLE.get((state, action), ZERO)",
    ],
    [
        "GET|if EMPTY: return ZERO|return max([QA for EACH in LEGAL])",
        "GET|if EMPTY: return ZERO|TOP = LOW|for EACH in LEGAL:| ONE = QA| if ONE > TOP: TOP = ONE"
        "|return TOP",
        "GET|if EMPTY: return ZERO|TOP = LOW|for EACH in LEGAL: TOP = max(TOP, QA)|return TOP",
        "GET|if EMPTY: return ZERO|return self.getQValue(state, self.getPolicy(state))",
        "GET|return max((QA for EACH in LEGAL), default=ZERO)",
    ],
    [
        "GET|if EMPTY: return None|TOP = LOW|CHOSEN = None|for EACH in LEGAL:| ONE = QA"
        "| if ONE > TOP:|  TOP = ONE|  CHOSEN = EACH|return CHOSEN",
        "GET|if EMPTY: return None|TOP = self.getValue(state)"
        "|TIES = [EACH for EACH in LEGAL if QA == TOP]|return random.choice(TIES)",
        "GET|if EMPTY: return None|TOP = self.getValue(state)|TIES = []|for EACH in LEGAL:"
        "| if QA == TOP: TIES.append(EACH)|return random.choice(TIES)",
        "GET|if EMPTY: return None|return max(LEGAL, key=lambda EACH: QA)",
    ],
    [
        "SAMPLE = reward + NEXT"
        "|self.TABLE[(state, action)] = (1 - self.alpha) * OLD + self.alpha * SAMPLE",
        "self.TABLE[(state, action)] = (1 - self.alpha) * OLD + self.alpha * (reward + NEXT)",
        "ONE = OLD|self.TABLE[(state, action)] = ONE + self.alpha * (reward + NEXT - ONE)",
        "self.TABLE[(state, action)] += self.alpha * (reward + NEXT - OLD)",
    ],
    [
        "GET|if COIN: return random.choice(LEGAL)|return self.getPolicy(state)",
        "GET|if EMPTY: return None|if COIN: return random.choice(LEGAL)"
        "|return self.getPolicy(state)",
        "GET|action = None|if COIN: action = random.choice(LEGAL)"
        "|else: action = self.getPolicy(state)|return action",
        "GET|if EMPTY: return None|return random.choice(LEGAL) if COIN else self.getPolicy(state)",
    ],
    [
        "EXTRACT|SUM = ZERO|LOOP| SUM += FEATURES[KEY] * WEIGHTS[KEY]|return SUM",
        "return WEIGHTS * self.featExtractor.getFeatures(state, action)",
        "EXTRACT|return sum(WEIGHTS[KEY] * FEATURES[KEY] for KEY in FEATURES)",
    ],
    [
        "ERROR = reward + NEXT - self.getQValue(state, action)|EXTRACT|LOOP"
        "| self.weights[KEY] += self.alpha * ERROR * FEATURES[KEY]",
        "EXTRACT|ERROR = (reward + NEXT) - self.getQValue(state, action)|LOOP"
        "| self.weights[KEY] = WEIGHTS[KEY] + self.alpha * ERROR * FEATURES[KEY]",
    ],
]


def ordinary_answer(rng):
    """Return one student's eight blocks."""

    def pick(choices):
        return rng.choices(choices, [1 / rank for rank in range(1, len(choices) + 1)])[0]

    habits = {word: pick(choices) for word, choices in IDIOMS.items()}
    taken = set()
    for word, choices in NAMES.items():
        habits[word] = pick([name for name in choices.split() if name not in taken])
        taken.add(habits[word])

    def spell(text):
        return re.sub(r"\b[A-Z]{2,}\b", lambda word: spell(habits[word[0]]), text)

    return [spell(pick(choices)).replace("|", "\n") for choices in METHODS]
