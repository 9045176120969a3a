/**
 * What follows the meta log at its own pace: the Iceberg change logs, compaction, expiry and
 * deletion. The change logs are derived from the meta log's state, so they can lag or be lost and
 * still be made again.
 *
 * <p>Data files are shared by the meta log, the change logs and the target's views, and none of
 * these knows the others' needs. So only the housekeeper deletes one, and only if the meta log has
 * given it up or can never come to name it, and no reader has pinned it.
 */
@NullMarked
package io.icemirror.core.maintenance;

import org.jspecify.annotations.NullMarked;
