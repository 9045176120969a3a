package io.icemirror.operators.common;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;

class JsonSerializerTest {
  record State(String name, long position) {}

  private final JsonSerializer<State> serializer = new JsonSerializer<>(State.class, 2);

  @Test
  void itReadsItsOwnVersionAndEarlierOnes() throws IOException {
    State state = new State("café", Long.MAX_VALUE);
    assertThat(serializer.deserialize(serializer.getVersion(), serializer.serialize(state)))
        .isEqualTo(state);
    byte[] stored = "{\"name\":\"a\",\"position\":7}".getBytes(StandardCharsets.UTF_8);
    assertThat(serializer.deserialize(1, stored)).isEqualTo(new State("a", 7));
  }

  @Test
  void itRefusesALaterVersionAndGivesTheRemedy() {
    byte[] stored = serializer.serialize(new State("a", 7));
    assertThatThrownBy(() -> serializer.deserialize(3, stored))
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll("newer icemirror", "without a savepoint");
  }
}
