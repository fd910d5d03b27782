metadata description = 'Alerts for a site that has only container logs. Each fires while its query returns a row.'

param prefix string
@description('The workspace of the table.')
param changes { id: string, location: string }
@description('The workspace of the container logs.')
param logs { id: string, location: string }
param tableName string
@description('KQL for the lines that the daemon wrote.')
param ourLog string
param intervalMinutes int
param actionGroups array
param runbook string

// Each span of this length holds the end of a cycle, with time for its lines to arrive.
var span = intervalMinutes + 5
var urgent = '("EVENTS_HELD", "UNEXPLAINED_CHANGES", "INBOX_REJECTED", "LOOKUP_FAILED", "EVENT_UNUSABLE", "CDC_OFF", "GAP", "DATABASE_RESTORED", "COLUMN_DROPPED", "COLUMN_EMPTIED")'
var coded = '${ourLog}| extend Code = tostring(LogMessage.code)\n'

// In each of three spans in a row, so that two passing faults are not taken for one that lasts.
var lasting = join(
  [
    '${coded}| where TimeGenerated > ago(${3 * span}m) and isnotempty(Code) and Code !in ${urgent}'
    '| summarize Errors = countif(tostring(LogMessage.level) == "ERROR") by Code, Span = toint((now() - TimeGenerated) / ${span}m)'
    '| summarize Spans = count(), SpansWithErrors = countif(Errors > 0) by Code'
  ],
  '\n'
)

var alerts = [
  {
    name: 'needs-a-person'
    severity: 1
    workspace: logs
    byCode: true
    description: 'Movers are held or may be missed. Run `moverwatch status`, and look up the code in ${runbook}.'
    query: '${coded}| where TimeGenerated > ago(${2 * span}m) and Code in ${urgent}\n| distinct Code'
  }
  {
    name: 'blocked'
    severity: 1
    workspace: logs
    byCode: true
    description: 'An error has come back in cycle after cycle. Run `moverwatch status`, and look up the code in ${runbook}.'
    query: '${lasting}\n| where SpansWithErrors >= 3'
  }
  {
    name: 'warning'
    severity: 2
    workspace: logs
    byCode: true
    description: 'A warning has come back in cycle after cycle. Look up the code in ${runbook}.'
    query: '${lasting}\n| where Spans >= 3 and SpansWithErrors < 3'
  }
  {
    name: 'silent'
    severity: 1
    workspace: logs
    byCode: false
    description: 'No cycle has ended for ${2 * span} minutes. The pods are down or cannot use the database, or their log does not reach this workspace.'
    query: '${ourLog}| where TimeGenerated > ago(${2 * span}m) and tostring(LogMessage.message) startswith "Cycle ended"\n| summarize Cycles = count()\n| where Cycles == 0'
  }
  {
    name: 'sending-much'
    severity: 2
    workspace: changes
    byCode: false
    description: 'Over 5 GB were billed for ${tableName} in a day. The workbook shows for which table, and how much was sent again.'
    query: 'Usage\n| where TimeGenerated > ago(1d) and DataType == "${tableName}"\n| summarize Megabytes = sum(Quantity)\n| where Megabytes > 5000'
  }
]

resource rules 'Microsoft.Insights/scheduledQueryRules@2022-06-15' = [
  for alert in alerts: {
    name: '${prefix}-${alert.name}'
    location: alert.workspace.location
    kind: 'LogAlert'
    properties: {
      displayName: '${prefix}-${alert.name}'
      description: alert.description
      severity: alert.severity
      enabled: true
      scopes: [alert.workspace.id]
      evaluationFrequency: 'PT5M'
      windowSize: 'PT5M'
      // The longest that Azure allows. Each query sets its own bound.
      overrideQueryTimeRange: 'P2D'
      criteria: {
        allOf: [
          {
            query: alert.query
            timeAggregation: 'Count'
            operator: 'GreaterThan'
            threshold: 0
            dimensions: alert.byCode ? [{ name: 'Code', operator: 'Include', values: ['*'] }] : []
            failingPeriods: { numberOfEvaluationPeriods: 1, minFailingPeriodsToAlert: 1 }
          }
        ]
      }
      autoMitigate: true
      actions: { actionGroups: actionGroups }
    }
  }
]
