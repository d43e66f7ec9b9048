import { verifyAudit } from '../../operations/audit.js';
import { SignalboxCommand, type Answer } from '../cli/command.js';

export default class AuditVerify extends SignalboxCommand {
  static override summary = "Check the audit log's hash chain, and that the records agree with it.";
  static override examples = ['signalbox audit verify'];

  async run(): Promise<Answer> {
    await this.parse(AuditVerify);
    const view = await verifyAudit(this.context);
    return {
      view,
      text: () => `✓ The audit log is intact. Entries: ${view.entries}. Records that agree with it: ${view.records}.`,
    };
  }
}
