export interface CheckpointLimits {
  /** A folder with more files than this, not counting ignored ones, gets no checkpoints. */
  files: number
  /** Nor does one whose stored files add up to more than this. */
  totalBytes: number
  /** Nor does one that takes longer than this to list. */
  listingMs: number
  /** A larger file is named, but neither stored nor restored. */
  fileBytes: number
  /** An owner keeps this many checkpoints, the newest. */
  perOwner: number
  ageMs: number
}

export const MIB = 2 ** 20

export const DEFAULT_LIMITS: CheckpointLimits = {
  files: 100_000,
  totalBytes: 1024 * MIB,
  listingMs: 15_000,
  fileBytes: 20 * MIB,
  perOwner: 200,
  ageMs: 30 * 24 * 3_600_000,
}
