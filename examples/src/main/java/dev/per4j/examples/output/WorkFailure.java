package dev.per4j.examples.output;

import dev.per4j.gym.http.GymException;
import java.nio.file.FileSystemException;
import java.util.Objects;
import java.util.stream.Stream;

/** A command's work failed after its call had been accepted, whatever the cause's type says. */
public final class WorkFailure extends RuntimeException {
  /** Says what the cause says. */
  public WorkFailure(Throwable cause) {
    this(describe(cause), cause);
  }

  /** Says more than the cause. */
  public WorkFailure(String message, Throwable cause) {
    super(message, cause);
  }

  /** Returns whether a Gym server or a user's class is what failed. */
  public static boolean isTheTasks(Throwable failure) {
    return failure instanceof GymException || !placeInUsersCode(failure).isEmpty();
  }

  /** A class from --class-path has a loader of its own, without a name or a module. */
  private static String placeInUsersCode(Throwable failure) {
    return Stream.of(failure.getStackTrace())
        .filter(frame -> frame.getClassLoaderName() == null && frame.getModuleName() == null)
        .findFirst()
        .map(frame -> " (" + failure.getClass().getSimpleName() + " at " + frame + ")")
        .orElse("");
  }

  /** Returns one line for the user. */
  public static String describe(Throwable failure) {
    // A file system exception's message is often the bare path.
    return failure instanceof FileSystemException file && file.getReason() == null
        ? failure.getMessage() + ": " + failure.getClass().getSimpleName().replace("Exception", "")
        : Objects.requireNonNullElse(failure.getMessage(), failure.toString())
            + placeInUsersCode(failure);
  }
}
