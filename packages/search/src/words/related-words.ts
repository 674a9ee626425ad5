// English words that stand for one another, and that no ending connects. They are matched by their stems, so mind
// those when you add one: "settings" would bring in "set". Leave out a word that means something else in software.

/** Irregular verbs and plurals. */
const FORMS = `
  become became, begin began begun, break broke broken, bring brought, build built, buy bought, catch caught,
  child children, choose chose chosen, deal dealt, draw drew drawn, drink drank, drive drove driven, eat ate eaten,
  fall fell fallen, feed fed, feel felt, fight fought, find found, fly flew flown, foot feet, forget forgot forgotten,
  freeze froze frozen, give gave given, grow grew grown, hang hung, hear heard, hide hid hidden, hold held,
  index indices, keep kept, know knew known, learn learnt, lose lost, make made, man men, mean meant, meet met,
  mouse mice, override overrode overridden, overwrite overwrote overwritten, pay paid, person people, rebuild rebuilt,
  rewrite rewrote rewritten, ride rode ridden, run ran, say said, see saw seen, sell sold, send sent, shoot shot,
  sing sang sung, sleep slept, speak spoke spoken, spend spent, stand stood, steal stole stolen, stick stuck,
  swim swam, take took taken, teach taught, tell told, think thought, throw threw thrown, tooth teeth, wake woke,
  wear wore worn, wife wives, win won, woman women, write wrote written`;

/** Short forms, and the two spellings of English. */
const SPELLINGS = `
  administrator admin, analyse analyze, application app, argument arg, authentication auth login, behaviour behavior,
  catalogue catalog, centre center, certificate cert, colour color, configuration config, database db, dependency dep,
  directory dir folder, document doc, environment env, favourite favorite, information info,
  initialise initialize init, javascript js, kubernetes k8s, library lib, licence license, maximum max, message msg,
  optimise optimize, parameter param, postgres postgresql, production prod, repository repo,
  summarise summarize summary, temporary temp tmp, typescript ts, variable var`;

const SYNONYMS = `
  big large huge, buy purchase shop, car vehicle, chart graph plot diagram, check verify validate, child kid,
  choose pick, course lesson, create generate, delete remove erase, doctor physician, edit modify update, email mail,
  error failure bug, fast quick, father dad, fetch retrieve download, fix repair, food meal dish, image picture photo,
  career employment, latest recent newest, learn study, money finance, mother mom mum, movie film, paper article,
  password credential, price cost, problem issue trouble, recommend suggest, revert undo rollback, run execute,
  search find lookup discover, show display, small tiny, song music, start launch begin, stop halt kill, talk chat,
  trip travel journey vacation, url link, weather forecast, website site webpage`;

export const RELATED_WORDS: string[][] = [FORMS, SPELLINGS, SYNONYMS]
  .join(",")
  .split(",")
  .map((group) => group.trim().split(/\s+/));
