import { terms } from "@librarian/search";

/** English and French words for the same thing. Accents and English endings do not matter. */
const PAIRS = `
  accessibility accessibilité, animation mouvement, bug bogue, button bouton, card carte, chart graphique,
  color couleur couleurs colour, component composant, contrast contraste, create créer, data données,
  debug déboguer, deploy déployer déploiement, example exemple, file fichier, fix corriger, font typographie typography,
  form formulaire, homepage accueil, icon icône, improve améliorer, keyboard clavier, library bibliothèque,
  network réseau, redesign refonte, resource ressource, review relecture revue, screen écran, search recherche,
  security sécurité, spacing espacement, spreadsheet tableur, template modèle gabarit, tool outil,
  translate traduire traduction, user utilisateur, write écrire rédiger`;

/** The words that stand for one of the query's in the other language. */
export function synonymsOf(query: string): string[] {
  const asked = new Set(terms(query));
  const isAsked = (word: string) => asked.has(terms(word)[0] ?? "");
  const groups = PAIRS.split(",").map((group) => group.trim().split(/\s+/));
  return groups.filter((group) => group.some(isAsked)).flatMap((group) => group.filter((word) => !isAsked(word)));
}
