package dev.per4j.agent.internal.network;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;

class PassMemoryTest {
  private final PassMemory memory = new PassMemory();

  /** Returns the id of the matrix that a pass gets. */
  private long pass(int rows) {
    try (MemoryWorkspace scope = memory.open()) {
      return memory.matrix(DataType.FLOAT, rows, 1024, 'f').getId();
    }
  }

  @Test
  void matricesAreReusedButThoseOfManySizesDoNotPileUp() {
    long first = pass(5000);
    pass(1);
    assertThat(pass(5000)).isEqualTo(first);
    for (int rows = 5001; rows < 5005; rows++) {
      pass(rows);
    }
    assertThat(pass(5000)).isNotEqualTo(first);
  }
}
