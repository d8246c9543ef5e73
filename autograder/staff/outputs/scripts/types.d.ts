/** What `list_entry` in listing.py makes. */
export interface Student {
  key: string;
  name: string;
  details: string;
  names: string[];
  total: number | null;
  /** The total or, while there is none, the points so far. */
  points: number | null;
  status: string;
  held: boolean;
  flags: number;
  urgency: number;
  /** The filters that the student passes, each as "heading|label". */
  tags: string[];
}
